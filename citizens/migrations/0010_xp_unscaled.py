from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("citizens", "0009_call_totals")]

    operations = [
        migrations.AddField(
            model_name="citizen",
            name="xp_unscaled",
            field=models.PositiveBigIntegerField(default=0, help_text="What it earned, before the pace's scale."),
        ),
    ]
