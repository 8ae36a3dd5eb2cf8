from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models


def ledger_days(default: int) -> "models.PositiveIntegerField[int, int]":
    return models.PositiveIntegerField(
        default=default,
        validators=[MinValueValidator(0), MaxValueValidator(3650)],
        help_text="How long each award of XP is kept, before only each day's sums are; "
        "and each call of a model, though for at least 30 days. 0 keeps both for good.",
    )


class Migration(migrations.Migration):
    dependencies = [("runtime", "0007_places")]

    operations = [
        # A world that exists was told that its ledgers are kept for good, so they are until its admin chooses.
        migrations.AddField(model_name="network", name="ledger_days", field=ledger_days(0)),
        migrations.AlterField(model_name="network", name="ledger_days", field=ledger_days(7)),
        migrations.AddField(
            model_name="network",
            name="xp_merged_to",
            field=models.BigIntegerField(default=0, editable=False, help_text="An id in the XP ledger."),
        ),
        migrations.AddField(
            model_name="network",
            name="full_xp_pace_seconds",
            field=models.PositiveIntegerField(
                default=3600,
                validators=[MinValueValidator(0), MaxValueValidator(86400)],
                help_text="At a faster pace than this, what a citizen earns after its first 2,000 XP shrinks "
                "in proportion. 0: always in full.",
            ),
        ),
    ]
