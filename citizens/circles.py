"""Whom each citizen knows. One row of bounded size for each, since a session touches many ties."""

import struct
from collections.abc import Collection
from typing import NamedTuple

from runtime import bulk

from . import queries
from .models import Circle, Citizen
from .personality.ties import FADING, Encounter, Tie, after, standing

MOST_TIES = 40
_TIE = struct.Struct("<qff")

Ties = dict[int, Tie]


class Circles:
    """Loads ties as they are asked for, and stores those that changed. Use within one `write()`."""

    def __init__(self) -> None:
        self._ties: dict[int, Ties] = {}
        self._stored: set[int] = set()
        self._changed: set[int] = set()

    def load(self, citizen_ids: Collection[int]) -> None:
        if wanted := [pk for pk in citizen_ids if pk not in self._ties]:
            self._ties |= {pk: {} for pk in wanted}
            for pk, packed in Circle.objects.filter(pk__in=wanted).values_list("pk", "ties"):
                self._ties[pk] = {other: Tie(known, warm) for other, known, warm in _TIE.iter_unpack(packed)}
                self._stored.add(pk)

    def of(self, citizen_id: int) -> Ties:
        if citizen_id not in self._ties:
            self.load([citizen_id])
        return self._ties[citizen_id]

    def meet(self, citizen_id: int, other_id: int, encounter: Encounter) -> None:
        ties = self.of(citizen_id)
        ties[other_id] = after(ties.get(other_id) or Tie(), encounter)
        self._changed.add(citizen_id)

    def store(self, *, fade: bool = False) -> None:
        """The least familiar are forgotten when a circle is full."""
        rows, left = {}, FADING if fade else 1.0
        for pk in sorted(self._changed):
            closest = sorted(self._ties[pk].items(), key=lambda item: item[1], reverse=True)[:MOST_TIES]
            rows[pk] = b"".join(_TIE.pack(other, known * left, warm) for other, (known, warm) in closest), pk
        bulk.update(Circle, ("ties",), [row for pk, row in rows.items() if pk in self._stored])
        bulk.insert(
            Circle, ("ties", "citizen_id"), [row for pk, row in rows.items() if pk not in self._stored]
        )
        self._stored |= self._changed
        self._changed = set()


class Relation(NamedTuple):
    other: Citizen
    standing: str
    familiarity: float
    warmth: float


def relations(citizen: Citizen) -> list[Relation]:
    """Its friends, rivals and acquaintances, the best known first."""
    known = {pk: tie for pk, tie in Circles().of(citizen.pk).items() if standing(tie)}
    others = queries.living().in_bulk(known)
    return [Relation(others[pk], standing(tie), *tie) for pk, tie in known.items() if pk in others]
