from django.db import migrations, models

NOT_ROUTINE = models.Q(
    models.Q(("state", "published"), _negated=True), ("decided_by__isnull", False), _connector="OR"
)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0009_give_back_space")]

    operations = [
        migrations.AddIndex("draft", models.Index(fields=["id"], condition=NOT_ROUTINE, name="drafts_not_routine")),
        migrations.AddIndex(
            "draft", models.Index(fields=["citizen", "id"], condition=NOT_ROUTINE, name="own_drafts_not_routine")
        ),
    ]
