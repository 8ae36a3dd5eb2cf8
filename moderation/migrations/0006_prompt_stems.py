import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("citizens", "0008_keep_the_small_model_allowed"), ("moderation", "0005_indexes_for_large_worlds")]

    operations = [
        migrations.CreateModel(
            name="PromptStem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(help_text="Messages, as JSON. Its drafts cannot be read if this is changed.")),
                ("citizen", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="prompt_stems", to="citizens.citizen")),
            ],
        ),
        migrations.AddField(
            model_name="draft",
            name="stem",
            field=models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="moderation.promptstem"),
        ),
        migrations.AddField(
            model_name="draft",
            name="packed",
            field=models.BinaryField(help_text="Read `prompt`, `layers` and `urge`.", null=True),
        ),
        migrations.AlterField(
            model_name="draft",
            name="original_text",
            field=models.TextField(help_text="As the model wrote it. Stored only if it was edited."),
        ),
    ]
