from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("moderation", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="draft",
            name="hourly_cap",
            field=models.PositiveIntegerField(default=0, help_text="Its citizen's, when it was published."),
        ),
    ]
