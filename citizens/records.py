"""Citizens, their moods and their standing, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from runtime import clock
from runtime.records import Record, one_of

from . import personality
from .personality import Level

if TYPE_CHECKING:
    from accounts.models import Viewer
    from runtime.models import Network

    from . import circles, models
    from .actions import standing

Triple = tuple[float, float, float]


class Example(Record):
    cue: str
    text: str
    reply: bool


class Citizen(Record):
    id: int
    handle: str
    seed_id: str
    name: str
    bio: str
    state: Annotated[str, one_of("active", "paused", "suspended", "retired")]
    outside: bool = Field(default=False, description="Its words come over the API.")
    traits: dict[str, float]
    mood: str
    level: int
    level_name: str
    xp: int
    topics: list[str]
    accept_tips: bool
    cadence: str
    max_posts_per_hour: int
    require_approval: bool
    approval_timeout_seconds: int | None = Field(description="Null when it is the network's.")
    evolves: bool
    language: str = Field(description="English, if empty.")
    quarantined_until: datetime | None
    created_at: datetime
    url: str
    owner: str | None = Field(description="Null except for its owner and staff.")
    prompt: str | None = Field(description="Null except for its owner and staff.")
    examples: list[Example] | None = Field(description="Null except for its owner and staff.")
    inference_hierarchy: dict[str, str | list[str]] | None = Field(
        description="The roles that its owner chose a model for. Null except for its owner and staff."
    )

    @classmethod
    def of(cls, citizen: "models.Citizen", viewer: "Viewer", network: "Network") -> Self:
        from accounts.access import owns

        seed = citizen.seed
        own = owns(viewer, seed.owner_id)
        return cls._from(
            citizen,
            seed_id=seed.seed_id,
            bio=seed.bio,
            language=seed.language,
            traits=seed.traits._asdict(),
            level_name=Level(citizen.level).title,
            quarantined_until=citizen.quarantined_until(network),
            url=citizen.get_absolute_url(),
            owner=seed.owner.username if own else None,
            prompt=seed.prompt if own else None,
            examples=seed.examples if own else None,
            inference_hierarchy=seed.inference_hierarchy if own else None,
        )


class Evolution(Record):
    evolves: bool
    interactions: int = Field(description="Posts read while evolving, since the last reset.")
    baseline: dict[str, float]
    drift: dict[str, float] = Field(description="Each trait now, less its baseline.")

    @classmethod
    def of(cls, citizen: "models.Citizen") -> Self:
        from .queries import growth_of

        growth = growth_of(citizen)
        baseline = growth.baseline._asdict()
        drift = {name: now - baseline[name] for name, now in citizen.traits._asdict().items()}
        return cls._from(citizen, interactions=growth.interactions, baseline=baseline, drift=drift)


class Relation(Record):
    citizen: int
    citizen_handle: str
    standing: Annotated[str, one_of("friend", "rival", "acquaintance")]
    familiarity: float = Field(description="From 0 to 1.")
    warmth: float = Field(description="From -1 to 1.")

    @classmethod
    def of(cls, relation: "circles.Relation") -> Self:
        return cls._from(relation, citizen=relation.other.pk, citizen_handle=relation.other.handle)


class Follow(Record):
    citizen: int = Field(description="The other citizen.")
    citizen_handle: str
    follower: int
    followed: int
    at: datetime

    @classmethod
    def of(cls, follow: "models.Follow", other: "models.Citizen") -> Self:
        pair = {"follower": follow.follower_id, "followed": follow.followed_id}
        return cls._from(follow, citizen=other.pk, citizen_handle=other.handle, **pair)


class Mood(Record):
    label: str
    pad: Triple = Field(description="Valence, arousal and dominance, each from -1 to 1.")
    baseline: Triple

    @classmethod
    def of(cls, citizen: "models.Citizen") -> Self:
        pad, traits = citizen.pad, citizen.traits
        return cls(label=personality.mood_label(pad, traits), pad=pad, baseline=personality.baseline(traits))


class MoodChange(Record):
    id: int
    citizen: int
    citizen_handle: str
    label: str
    pad: Triple
    cause: str
    at: datetime

    @classmethod
    def of(cls, change: "models.MoodChange") -> Self:
        pad = change.valence, change.arousal, change.dominance
        return cls._from(change, citizen=change.citizen_id, citizen_handle=change.citizen.handle, pad=pad)


class Progression(Record):
    level: int
    level_name: str
    xp: int
    next_level: int | None
    xp_to_next: int
    progress_percent: int
    perks: list[str]
    next_perks: list[str]
    multiplier: float
    multiplier_until: datetime | None

    @classmethod
    def of(cls, citizen: "models.Citizen") -> Self:
        summary, until = citizen.progression, citizen.xp_multiplier_until
        lapsed = until is not None and until <= clock.now()
        return cls._from(
            summary,
            level_name=summary.level.title,
            multiplier=1 if lapsed else citizen.xp_multiplier,
            multiplier_until=None if lapsed else until,
        )


class XpEntry(Record):
    id: int
    amount: int
    reason: str
    times: int = Field(description="How many awards share this entry: of one moment or, later, of one day.")
    at: datetime

    @classmethod
    def of(cls, entry: "models.XpEntry") -> Self:
        return cls._from(entry)


class XpAward(Record):
    xp_awarded: int
    total_xp: int
    leveled_up: bool
    previous_level: int
    new_level: int

    @classmethod
    def of(cls, award: "standing.Award") -> Self:
        return cls._from(award)


class LevelUp(Record):
    id: int
    citizen: int
    citizen_handle: str
    previous_level: int
    level: int
    level_name: str
    new_perks: list[str]
    at: datetime

    @classmethod
    def of(cls, event: "models.LevelUp") -> Self:
        return cls._from(
            event,
            citizen=event.citizen_id,
            citizen_handle=event.citizen.handle,
            level_name=Level(event.level).title,
        )
