"""Each batch is a transaction of its own, so a run that is cut short carries on where it stopped."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from tqdm import tqdm

from moderation import packing
from runtime import bulk

BATCH = 1000
PARTS = ("prompt", "layers", "urge")
COLUMNS = ("original_text", "stem_id", "packed", *PARTS)


def pack(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    drafts, stems = (apps.get_model("moderation", name) for name in ("Draft", "PromptStem"))
    left, last = drafts.objects.filter(packed=None).order_by("pk"), 0
    if not (count := left.count()):
        return
    rows, total = left.values("pk", "citizen", "text", "original_text", *PARTS), drafts.objects.count()
    with tqdm(desc="Upgrading drafts", total=total, initial=total - count, unit=" drafts", mininterval=1) as bar:
        while batch := list(rows.filter(pk__gt=last)[:BATCH]):
            latest: dict[int, list[Any]] = {}
            with transaction.atomic():
                bulk.update(drafts, COLUMNS, [_packed(row, stems, latest) for row in batch])
            last = batch[-1]["pk"]
            bar.update(len(batch))


def _packed(row: dict[str, Any], stems: Any, latest: dict[int, list[Any]]) -> tuple[object, ...]:
    stem, citizen = None, row["citizen"]
    if text := packing.stem_of(row["prompt"]):
        if citizen not in latest:
            latest[citizen] = list(stems.objects.filter(citizen=citizen).order_by("-id")[: packing.STEMS_TRIED])
        own = latest[citizen]
        if (place := packing.fitting(row["prompt"], [each.text for each in own[: packing.STEMS_TRIED]])) is None:
            own.insert(0, stems.objects.create(citizen_id=citizen, text=text))
        stem = own[place or 0]
    packed = packing.pack({part: row[part] for part in PARTS}, stem.text if stem else "")
    original = "" if row["original_text"] == row["text"] else row["original_text"]
    return original, stem and stem.pk, packed, "[]", "{}", "{}", row["pk"]


def unpack(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    drafts: Any = apps.get_model("moderation", "Draft").objects
    while batch := list(drafts.exclude(packed=None).select_related("stem")[:BATCH]):
        with transaction.atomic():
            for draft in batch:
                grounds = packing.unpack(draft.packed, draft.stem.text if draft.stem else "")
                original = draft.original_text or draft.text
                drafts.filter(pk=draft.pk).update(original_text=original, stem=None, packed=None, **grounds)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("moderation", "0006_prompt_stems")]
    operations = [migrations.RunPython(pack, unpack)]
