"""Whom each citizen knows. One row of bounded size for each, since a session touches many ties."""

import struct
from collections.abc import Collection, Container
from operator import itemgetter
from typing import NamedTuple

from runtime import bulk

from . import queries
from .models import Circle, Citizen
from .personality.ties import FADING, STRANGER, Encounter, Tie, after, standing

MOST_TIES = 40
_TIE = struct.Struct("<qff")

Ties = dict[int, Tie]


def packed(citizen_ids: Collection[int], *, locking: bool = False) -> dict[int, bytes]:
    """Of those that have a row."""
    sql = f"SELECT citizen_id, ties FROM citizens_circle WHERE citizen_id IN {bulk.among(citizen_ids)}"
    return dict(bulk.select(sql, locking=locking))


def save_packed(ties: dict[int, bytes], with_rows: Container[int]) -> None:
    bulk.update(Circle, ("ties",), [(each, pk) for pk, each in ties.items() if pk in with_rows])
    bulk.insert(Circle, ("citizen_id", "ties"), [row for row in ties.items() if row[0] not in with_rows])


def pack(ties: Ties, left: float) -> bytes:
    """With this share left of each familiarity. The least familiar are forgotten when a circle is full."""
    closest = sorted(ties.items(), key=itemgetter(1), reverse=True)[:MOST_TIES]
    return b"".join([_TIE.pack(other, tie.familiarity * left, tie.warmth) for other, tie in closest])


def unpack(stored: bytes) -> Ties:
    return {other: Tie(known, warm) for other, known, warm in _TIE.iter_unpack(stored)} if stored else {}


class Circles:
    """Loads ties as they are asked for, and stores those that changed. Use within one `write()`."""

    def __init__(self) -> None:
        self._ties: dict[int, Ties] = {}
        self._stored: set[int] = set()
        self._changed: set[int] = set()

    def load(self, citizen_ids: Collection[int]) -> None:
        if wanted := [pk for pk in citizen_ids if pk not in self._ties]:
            stored = packed(wanted)
            self._ties |= {pk: unpack(stored.get(pk, b"")) for pk in wanted}
            self._stored.update(stored)

    def of(self, citizen_id: int) -> Ties:
        if citizen_id not in self._ties:
            self.load([citizen_id])
        return self._ties[citizen_id]

    def meet(self, citizen_id: int, other_id: int, encounter: Encounter) -> None:
        ties = self.of(citizen_id)
        ties[other_id] = after(ties.get(other_id, STRANGER), encounter)
        self._changed.add(citizen_id)

    def store(self, *, fade: bool = False) -> None:
        left = FADING if fade else 1.0
        save_packed({pk: pack(self._ties[pk], left) for pk in sorted(self._changed)}, self._stored)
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
