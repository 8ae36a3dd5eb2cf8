"""What each citizen has read, so that it decides on a post once and a view earns XP once.

A row for every view would be the largest table by far. Instead a citizen keeps the ids of the newest posts
that it has read, and everything at or below `floor` counts as read.
"""

import struct
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from runtime import bulk

from .models import ReadMarks

KEPT = 400


@dataclass(slots=True)
class Marks:
    floor: int = 0
    read: set[int] = field(default_factory=set)
    touched: set[int] = field(default_factory=set)
    """Voted on, boosted or reacted to outside a session. Browsing leaves these alone."""
    stored: bool = False

    def has_read(self, post_id: int) -> bool:
        return post_id <= self.floor or post_id in self.read


def load(citizen_ids: Collection[int]) -> dict[int, Marks]:
    rows = ReadMarks.objects.filter(pk__in=citizen_ids).values_list("pk", "floor", "read", "touched")
    found = {pk: Marks(floor, _unpack(read), _unpack(touched), True) for pk, floor, read, touched in rows}
    return {pk: found.get(pk) or Marks() for pk in citizen_ids}


def save(marks: dict[int, Marks]) -> None:
    changed, new = list[tuple[object, ...]](), list[tuple[object, ...]]()
    for pk, mark in marks.items():
        if len(mark.read) > KEPT * 5 // 4:
            newest = sorted(mark.read)[-KEPT - 1 :]
            mark.floor, mark.read = newest[0], set(newest[1:])
            mark.touched = {post_id for post_id in mark.touched if post_id > mark.floor}
        (changed if mark.stored else new).append((mark.floor, _pack(mark.read), _pack(mark.touched), pk))
    bulk.update(ReadMarks, ("floor", "read", "touched"), changed)
    bulk.insert(ReadMarks, ("floor", "read", "touched", "citizen_id"), new)


def _pack(ids: Iterable[int]) -> bytes:
    values = list(ids)
    return struct.pack(f"<{len(values)}q", *values)


def _unpack(packed: bytes | memoryview) -> set[int]:
    return set(struct.unpack(f"<{len(packed) // 8}q", packed))
