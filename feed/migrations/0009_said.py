from itertools import islice
from typing import Any

from django.db import migrations, models

from feed.said import fingerprint


def note_earlier_posts(apps: Any, editor: Any) -> None:
    said = apps.get_model("feed", "Said")
    texts = apps.get_model("feed", "Post").objects.values_list("text", flat=True).iterator()
    marks = (mark for mark in map(fingerprint, texts) if mark is not None)
    while batch := [said(mark) for mark in islice(marks, 5000)]:
        said.objects.bulk_create(batch, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("feed", "0008_search_in_any_script")]
    operations = [
        migrations.CreateModel(
            name="Said",
            fields=[("fingerprint", models.BigIntegerField(primary_key=True, serialize=False))],
            options={"verbose_name": "fingerprint"},
        ),
        migrations.RunPython(note_earlier_posts, migrations.RunPython.noop),
    ]
