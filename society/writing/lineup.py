"""Which wish is written next: the best one whose citizen is free and whose model has a place for it."""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from citizens.inference import places
from citizens.inference.availability import Availability
from citizens.models import Citizen, Seed
from moderation.models import Draft
from runtime import clock
from runtime.llm.urgency import Urgency
from runtime.models import Network
from society.models import Wish
from society.models.tools import UNDER_WAY

Occasion, State = Wish.Occasion, Wish.State
REPLY_WITHIN = 3
FIRST_PAGE = 8


def urgency_of(occasion: str) -> Urgency:
    levels: dict[str, Urgency] = {Occasion.SIGNAL: Urgency.PERSON, Occasion.INTRODUCTION: Urgency.NEWCOMER}
    return levels.get(occasion, Urgency.ORDINARY)


class Entry(NamedTuple):
    """As much of a wish as decides when it is written."""

    pk: int
    citizen: int
    occasion: str
    created_at: datetime
    started_at: datetime | None
    owner: int
    models: dict[str, Any]

    @property
    def seed(self) -> Seed:
        return Seed(owner_id=self.owner, inference_hierarchy=self.models)

    @property
    def kind(self) -> tuple[int, str]:
        """Wishes of one kind have the same models and budgets."""
        return self.owner, json.dumps(self.models)

    @property
    def urgency(self) -> Urgency:
        return urgency_of(self.occasion)

    def began_before(self, moment: datetime | None) -> bool:
        return bool(self.started_at and moment and self.started_at < moment)


def entries(wishes: QuerySet[Wish]) -> list[Entry]:
    seed = "citizen__seed__owner", "citizen__seed__inference_hierarchy"
    return list(map(Entry._make, wishes.values_list(*Entry._fields[:-2], *seed)))


class Lineup:
    """One reading of the models and their places. Tell it of each wish that is started."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._models: dict[tuple[int, str], str] = {}

    def next(self) -> Entry | None:
        if self.network.paused:
            return None
        full: set[str] = set()
        for entry in self._waiting(full):
            if self.network.wordless:
                return entry
            if (model := self._model(entry)) and model not in full:
                if self._has_place(model, entry):
                    return entry
                if not self._has_ordinary_place(model) or (entry.urgency and places.is_embedded(model)):
                    full.add(model)
        return None

    def start(self, entry: Entry) -> None:
        self._under_way.append(entry._replace(started_at=clock.now()))
        vars(self).pop("_allowance", None)

    @cached_property
    def _availability(self) -> Availability:
        return Availability(self.network)

    @cached_property
    def _under_way(self) -> list[Entry]:
        return entries(Wish.objects.filter(state=State.WRITING).order_by("started_at", "id"))

    @cached_property
    def _allowance(self) -> int:
        started = Wish.objects.filter(started_at__gt=clock.ago(minutes=1), urgent=False)
        return self.network.drafts_per_minute - started.count()

    def _waiting(self, full: set[str]) -> Iterator[Entry]:
        """Best first. `full` grows meanwhile, by the models that take no lesser wish."""
        waiting = Wish.objects.filter(state=State.WAITING, not_before__lte=clock.now())
        if self._under_way and not any(map(self._has_ordinary_place, self._availability.names)):
            waiting = waiting.filter(urgent=True)
        elif self._allowance <= 0:
            waiting = waiting.filter(Q(urgent=True) | Q(errand__isnull=False))
        waiting = (
            waiting.filter(expires_at__gt=clock.now())
            .exclude(citizen__in=[each.citizen for each in self._under_way])
            .exclude(errand__state__in=UNDER_WAY)
            .exclude(occasion=Occasion.INTRODUCTION, citizen__state=Citizen.State.PAUSED)
            .order_by("-rank", "id")
        )
        best = entries(waiting[:FIRST_PAGE])
        if len(best) > 1 and self._reply_is_overdue():
            introducing = Wish.objects.filter(occasion=Occasion.INTRODUCTION, state=State.WAITING)
            answers = waiting.filter(occasion__in=[Occasion.SIGNAL, Occasion.REPLY])
            answers = answers.exclude(occasion=Occasion.REPLY, citizen__in=introducing.values("citizen"))
            yield from entries(answers[:FIRST_PAGE])
        yield from best
        if len(best) == FIRST_PAGE and not full.issuperset(self._availability.names):
            if self._availability.names[0] in full:
                waiting = waiting.exclude(citizen__seed__inference_hierarchy={})
            yield from entries(waiting)

    def _reply_is_overdue(self) -> bool:
        """A slow model would otherwise spend minutes on a burst of news or newcomers, answering nobody."""
        last: list[object] = [each.occasion == Occasion.REPLY for each in self._under_way[::-1]]
        if len(last) < REPLY_WITHIN:
            last += Draft.objects.order_by("-id").values_list("parent", flat=True)[:REPLY_WITHIN]
        return len(last) >= REPLY_WITHIN and not any(last[:REPLY_WITHIN])

    def _model(self, entry: Entry) -> str:
        """Nothing if none takes its wishes now."""
        if entry.kind not in self._models:
            seed, availability = entry.seed, self._availability
            self._models[entry.kind] = (
                availability.writers(seed)[0] if availability.takes_wishes(seed) else ""
            )
        return self._models[entry.kind]

    def _on(self, model: str) -> list[Entry]:
        return [each for each in self._under_way if self._model(each) == model]

    def _places(self, model: str) -> int:
        return places.of(model, self.network, self._availability.status(model))

    def _has_ordinary_place(self, model: str) -> bool:
        return len(self._on(model)) < places.ordinary(self._places(model))

    def _has_place(self, model: str, entry: Entry) -> bool:
        if not (beside := self._on(model)):
            return True
        if len(beside) >= self._places(model):
            return False
        status = self._availability.status(model)
        if status.state == status.State.FAILED:  # its second chance is one call
            return all(each.began_before(status.retry_at) for each in beside)
        # Each reserves its worst case, and together they must not make the budget look spent.
        if self._availability.shortfall(model, entry.owner, len(beside) + 1 + (not entry.urgency)):
            return False
        if not places.is_embedded(model):
            return entry.urgency == Urgency.PERSON or self._has_ordinary_place(model)
        # An urgent draft has the embedded model to itself: see `runtime.llm.batch`.
        if entry.urgency == Urgency.PERSON:
            return all(each.urgency < Urgency.PERSON for each in beside)
        if any(each.urgency for each in beside):
            return False
        if entry.urgency:  # a reply that was let ahead of it is finished first
            return all(each.began_before(entry.created_at) for each in beside)
        return self._has_ordinary_place(model)
