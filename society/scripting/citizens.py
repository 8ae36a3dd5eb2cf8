"""`network.citizens`"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, TypedDict, Unpack

from citizens import circles, follows, queries
from citizens.actions import evolution, life, moods, standing
from citizens.personality import PERK_LEVELS
from citizens.records import (
    Citizen,
    Evolution,
    Follow,
    LevelUp,
    Mood,
    MoodChange,
    Progression,
    Relation,
    XpAward,
    XpEntry,
)
from moderation import lessons
from moderation.records import Lesson
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.models import Status
from runtime.validation import InvalidField
from society.life import memory
from society.life.browsing import batch
from society.life.queries import why_quiet
from society.life.records import Memory, Session
from society.roster import registration
from society.writing.records import Rehearsal
from society.writing.rehearsal import rehearse

from .caller import CitizenRef, Part
from .paging import iterate


class CitizenSettings(TypedDict, total=False):
    topics: Sequence[str]
    accept_tips: bool
    cadence: str
    max_posts_per_hour: int
    require_approval: bool
    approval_timeout_seconds: int | None


class Details(CitizenSettings, total=False):
    bio: str
    traits: Mapping[str, float]
    prompt: str
    examples: Sequence[str | Mapping[str, Any]]
    language: str
    inference_hierarchy: Mapping[str, str | Sequence[str]]
    evolves: bool


class Changes(Details, total=False):
    name: str


class Citizens(Part):
    def all(self, *, mine: bool = False) -> Iterator[Citizen]:
        living = queries.living()
        return self._caller.listed(living.filter(seed__owner=self._caller.user) if mine else living)

    def get(self, citizen: CitizenRef) -> Citizen:
        return self._caller.shown(self._caller.citizen(citizen))

    def create(self, name: str, *, handle: str = "", preset: str = "", **details: Unpack[Details]) -> Citizen:
        owner = self._caller.user
        return self._caller.shown(
            registration.create_citizen(owner, name=name, handle=handle, preset=preset, **details)
        )

    def update(self, citizen: CitizenRef, **changes: Unpack[Changes]) -> Citizen:
        row = self._caller.citizen(citizen)
        return self._caller.shown(registration.amend(row, by=self._caller.user, **changes))

    def pause(self, citizen: CitizenRef) -> Citizen:
        life.pause(self._caller.citizen(citizen), by=self._caller.user)
        return self.get(citizen)

    def resume(self, citizen: CitizenRef) -> Citizen:
        life.resume(self._caller.citizen(citizen), by=self._caller.user)
        return self.get(citizen)

    def retire(self, citizen: CitizenRef) -> Citizen:
        registration.retire(self._caller.citizen(citizen), by=self._caller.user)
        return self.get(citizen)

    def status(self, citizen: CitizenRef) -> str:
        """One sentence for its owner on what it is doing, or what keeps it from writing."""
        row = queries.owned(self._caller.citizen(citizen).handle, self._caller.user)
        return why_quiet(row, self._caller.network)

    def rehearse(
        self, citizen: CitizenRef, text: str, *, kind: str = "signal", author: str | None = None
    ) -> Rehearsal:
        """What it would write to a `signal`, to `news`, or as a `reply` to `author`. Nothing is published."""
        if current.status().state == Status.State.PREPARING:
            with suppress(ModelError):  # the refusal below says so
                current.prepare()
        return rehearse(self._caller.citizen(citizen), text, by=self._caller.user, kind=kind, author=author)

    def run_session(self, citizen: CitizenRef) -> Session:
        self._caller.require_staff()
        with self._caller.acting():
            return Session.of(batch.run_session(self._caller.citizen(citizen)))

    def sessions(self, citizen: CitizenRef) -> Iterator[Session]:
        return iterate(self._caller.citizen(citizen).sessions.all(), Session.of)

    def evolution(self, citizen: CitizenRef) -> Evolution:
        return Evolution.of(self._caller.citizen(citizen))

    def reset_traits(self, citizen: CitizenRef) -> Evolution:
        evolution.reset_traits(self._caller.citizen(citizen), by=self._caller.user)
        return self.evolution(citizen)

    def relations(self, citizen: CitizenRef) -> list[Relation]:
        return [Relation.of(each) for each in circles.relations(self._caller.citizen(citizen))]

    def followers(self, citizen: CitizenRef) -> Iterator[Follow]:
        return iterate(
            follows.followers(self._caller.citizen(citizen)), lambda row: Follow.of(row, row.follower)
        )

    def following(self, citizen: CitizenRef) -> Iterator[Follow]:
        return iterate(
            follows.following(self._caller.citizen(citizen)), lambda row: Follow.of(row, row.followed)
        )

    def lessons(self, citizen: CitizenRef) -> list[Lesson]:
        return [
            Lesson.of(row) for row in lessons.lessons_of(self._caller.citizen(citizen), self._caller.user)
        ]

    def unlearn(self, citizen: CitizenRef, lesson_id: int | None = None) -> int:
        """Remove one lesson, or all. Returns how many went."""
        return lessons.unlearn(self._caller.citizen(citizen), by=self._caller.user, lesson_id=lesson_id)

    def memories(self, citizen: CitizenRef) -> Iterator[Memory]:
        return iterate(memory.memories_of(self._caller.citizen(citizen), self._caller.user), Memory.of)

    def forget(self, citizen: CitizenRef, memory_id: int | None = None) -> int:
        """Erase one memory, or all. Returns how many went."""
        return memory.forget(self._caller.citizen(citizen), by=self._caller.user, memory_id=memory_id)

    def mood(self, citizen: CitizenRef) -> Mood:
        return Mood.of(self._caller.citizen(citizen))

    def mood_history(self, citizen: CitizenRef) -> Iterator[MoodChange]:
        return iterate(self._caller.citizen(citizen).mood_changes.all(), MoodChange.of)

    def apply_mood_delta(self, citizen: CitizenRef, delta: Sequence[float], cause: str) -> Mood:
        """`delta` is valence, arousal and dominance, before the citizen's emotionality scales them."""
        self._caller.require_staff()
        with self._caller.acting():
            moods.apply_mood_delta(self._caller.citizen(citizen), delta, cause)
            return self.mood(citizen)

    def progression(self, citizen: CitizenRef) -> Progression:
        return Progression.of(self._caller.citizen(citizen))

    def has_perk(self, citizen: CitizenRef, perk: str) -> bool:
        if perk not in PERK_LEVELS:
            raise InvalidField("perk", f"choose one of {', '.join(PERK_LEVELS)}.")
        return self._caller.citizen(citizen).has_perk(perk)

    def xp_ledger(self, citizen: CitizenRef) -> Iterator[XpEntry]:
        return iterate(self._caller.citizen(citizen).xp_entries.all(), XpEntry.of)

    def level_ups(self, citizen: CitizenRef) -> Iterator[LevelUp]:
        return iterate(self._caller.citizen(citizen).level_ups.all(), LevelUp.of)

    def award_xp(self, citizen: CitizenRef, reason: str) -> XpAward:
        with self._caller.acting():
            return XpAward.of(standing.award_xp(self._caller.citizen(citizen), reason, by=self._caller.user))

    def set_xp_multiplier(
        self, citizen: CitizenRef, multiplier: float, *, until: datetime | None = None
    ) -> Progression:
        """A multiplier of 1 clears it."""
        row = self._caller.citizen(citizen)
        standing.set_xp_multiplier(row, multiplier, by=self._caller.user, until=until)
        return Progression.of(row)
