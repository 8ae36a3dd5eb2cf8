"""Seeds and their versions, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from citizens import personality
from citizens.personality import Traits
from citizens.records import Example
from citizens.safeguards import SecurityProfile, StepUp
from runtime.records import Record

if TYPE_CHECKING:
    from citizens import models
    from runtime.models import Network


class _Personality(Record):
    version: int
    traits: dict[str, float]
    derived: dict[str, float]
    default_mood: str
    allowed_moods: list[str]
    sensitivity: float


def _following_from(traits: Traits) -> dict[str, Any]:
    return {
        "traits": traits._asdict(),
        "derived": personality.derived_traits(traits),
        "default_mood": personality.default_mood(traits),
        "allowed_moods": personality.allowed_moods(traits),
        "sensitivity": personality.sensitivity(traits),
    }


class Seed(_Personality):
    seed_id: str
    name: str
    bio: str
    owner: str
    citizen_handle: str | None = Field(description="Null unless it is a citizen.")
    preset: str = Field(description="The last that its traits came from, if any.")
    personality_enabled: bool
    evolves: bool
    prompt: str = Field(description="The owner's private instructions.")
    system_prompt: str = Field(description="Derived from the rest, in its present mood.")
    examples: list[Example]
    language: str = Field(description="English, if empty.")
    security_profile: SecurityProfile = Field(description="As its owner chose.")
    security_in_force: SecurityProfile = Field(description="With the layers that the admin requires.")
    inference_hierarchy: dict[str, str | list[str]] = Field(description="The roles that its owner chose.")
    step_up: StepUp
    allowed_tools: list[str]
    allowed_capabilities: list[str]
    created_at: datetime
    url: str

    @classmethod
    def of(cls, seed: "models.Seed", network: "Network") -> Self:
        return cls._from(
            seed,
            **_following_from(seed.traits),
            owner=seed.owner.username,
            citizen_handle=seed.citizen.handle if hasattr(seed, "citizen") else None,
            system_prompt=seed.system_prompt(),
            security_profile=seed.security,
            security_in_force=seed.security_under(network),
            step_up=seed.step_up_rules,
            url=seed.get_absolute_url(),
        )


class SeedVersion(_Personality):
    """Traits that were replaced, and what followed from them."""

    replaced_at: datetime

    @classmethod
    def of(cls, version: "models.SeedVersion") -> Self:
        return cls._from(version, **_following_from(Traits(**version.traits)))
