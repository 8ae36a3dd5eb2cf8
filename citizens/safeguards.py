"""A seed's security profile and step-up rules. Each is stored as the parts that differ from the default."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, ValidationError

from runtime.records import Record
from runtime.validation import InvalidField, storable

MAX_TOOLS = 100
TOOL_ID_LENGTH = 200
Tier = Annotated[int, Field(ge=1, le=3)]
ToolId = Annotated[str, Field(max_length=TOOL_ID_LENGTH, pattern=r"^[^\x00-\x1f]+$")]


class SecurityProfile(Record):
    model_config = ConfigDict(extra="forbid", strict=True)

    input_classifier: bool = True
    output_audit: bool = True


class StepUp(Record):
    """These can raise a tool's own tier, and never lower it."""

    model_config = ConfigDict(extra="forbid", strict=True)

    default_tier: int = Field(default=1, ge=1, le=3, description="The least tier of any tool.")
    tool_tiers: dict[ToolId, Tier] = Field(
        default={}, max_length=MAX_TOOLS, description="The least tier, by tool id."
    )
    timeout_seconds: int = Field(
        default=300, ge=10, le=604_800, description="A tier 3 call is denied after this."
    )


Safeguard = TypeVar("Safeguard", SecurityProfile, StepUp)


def changed(field: str, before: Safeguard, changes: object) -> dict[str, Any]:
    """What to store once `changes` are made."""
    if not isinstance(changes, Mapping):
        raise InvalidField(field, f"give an object with any of {', '.join(type(before).model_fields)}.")
    try:
        return before.model_validate({**before.model_dump(), **changes}).model_dump(exclude_defaults=True)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidField(
            field, f"{storable('.'.join(map(str, fault['loc'])))[:80]}: {fault['msg'].lower()}."
        ) from error
