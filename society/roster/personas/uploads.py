"""Files sent to the site: how many, and keeping what was read between the preview and the import."""

import json
from dataclasses import fields
from datetime import timedelta

from accounts.models import User
from citizens.personas.persona import Persona, PersonaFile, Score
from runtime import clock
from runtime.rates import require_room
from runtime.refusals import one
from runtime.transactions import write
from runtime.validation import storable
from society.models.personas import Upload

PER_HOUR = 120
OPEN_PREVIEWS = 3
LIFE = timedelta(days=1)


@write()
def admit(owner: User, name: str = "") -> Upload:
    """Before the file is read, so that a refused one counts too."""
    if not owner.is_staff:
        rule = f"An owner sends at most {PER_HOUR} persona files an hour"
        sent = owner.persona_uploads.all()
        require_room(sent, "created_at", PER_HOUR, timedelta(hours=1), "upload_rate_limit", rule)
    return Upload.objects.create(owner=owner, name=storable(name)[:100])


def hold(upload: Upload, file: PersonaFile) -> None:
    rows = [{part.name: getattr(persona, part.name) for part in fields(Persona)} for persona in file.personas]
    upload.personas = json.dumps({"personas": rows, "notes": file.notes})
    with write():
        upload.save(update_fields=["personas"])
        open_ones = Upload.objects.filter(owner=upload.owner_id).exclude(personas="").order_by("-id")
        Upload.objects.filter(pk__in=open_ones.values("pk")[OPEN_PREVIEWS:]).update(personas="")


def own(upload_id: int, owner: User) -> Upload:
    return one(owner.persona_uploads.filter(pk=upload_id), "upload")


def held(upload: Upload) -> PersonaFile | None:
    """None once its preview is closed."""
    if not upload.personas or upload.created_at < clock.now() - LIFE:
        return None
    stored = json.loads(upload.personas)
    for row in stored["personas"]:
        row["scores"] = {trait: Score(*score) for trait, score in row["scores"].items()}
    return PersonaFile([Persona(**row) for row in stored["personas"]], stored["notes"])


@write()
def close(upload: Upload) -> None:
    Upload.objects.filter(pk=upload.pk).update(personas="")
