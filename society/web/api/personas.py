"""Routes for persona files."""

from typing import Any

from ninja import Query, Router
from pydantic import BaseModel, Field

from accounts.bearer import UserRequest
from citizens import queries
from citizens.personas.refusals import unreadable
from citizens.personas.scales import SCALES
from society.roster.personas import exporting, importing, uploads
from society.roster.personas.records import PersonaImport, SeedOrigin

router = Router(tags=["Personas"])

_FILE_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class Choices(BaseModel):
    scale: str = Field("", description=f"Of the traits: {', '.join(SCALES)}. Worked out if left out.")
    citizens: bool = Field(True, description="False makes seeds only.")
    require_approval: bool | None = Field(
        None, description="If left out, it is required unless the file says not."
    )
    namesakes: bool = Field(False, description="True imports a persona that `differs` as a second seed.")


def _import(request: UserRequest, choices: Choices, *, dry_run: bool) -> PersonaImport:
    if request.content_type == "multipart/form-data":
        raise unreadable("it is a form. Send the file itself as the body, as `curl --data-binary @FILE` does")
    uploads.admit(request.auth)
    file = importing.read_stream(request)
    return importing.import_personas(file, request.auth, dry_run=dry_run, **choices.model_dump())


# Two routes, and no `dry_run` parameter that could be misspelt into a real import.
@router.post("personas/preview", response=PersonaImport, openapi_extra=_FILE_AS_BODY)
def preview_personas(request: UserRequest, choices: Query[Choices]) -> PersonaImport:
    """The body is the file. Says what importing it would do, and makes nothing."""
    return _import(request, choices, dry_run=True)


@router.post("personas/import", response=PersonaImport, openapi_extra=_FILE_AS_BODY)
def import_personas(request: UserRequest, choices: Query[Choices]) -> PersonaImport:
    """The body is the file. All or nothing; a persona that the caller already has is left as it is."""
    return _import(request, choices, dry_run=False)


@router.get("seeds/{seed_id}/export", response=dict[str, Any])
def export_seed(request: UserRequest, seed_id: str) -> dict[str, Any]:
    """For its owner and staff: a Wunderland config, without the secrets of its bindings."""
    return exporting.export_seed(queries.owned_seed(seed_id, request.auth))


@router.get("seeds/{seed_id}/origin", response=SeedOrigin)
def get_seed_origin(request: UserRequest, seed_id: str) -> SeedOrigin:
    """For its owner and staff: the kind of file that it came from, and which traits are estimates."""
    return exporting.origin_of(queries.owned_seed(seed_id, request.auth))
