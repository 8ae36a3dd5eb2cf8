"""What each citizen has read, so that it decides on a post once and a view earns XP once.

A row for every view would be the largest table by far. Instead a citizen keeps the ids of the newest posts
that it has read, and everything at or below `floor` counts as read.
"""

import struct
from collections.abc import Collection, Container
from dataclasses import dataclass, field

from runtime import bulk

from .models import ReadMarks

KEPT = 400

Packed = tuple[int, bytes, bytes]
"""Marks as they are stored."""


@dataclass(slots=True)
class Marks:
    floor: int = 0
    read: set[int] = field(default_factory=set)
    touched: set[int] = field(default_factory=set)
    """Voted on, boosted or reacted to outside a session. Browsing leaves these alone."""

    def has_read(self, post_id: int) -> bool:
        return post_id <= self.floor or post_id in self.read


def load(citizen_ids: Collection[int]) -> dict[int, Marks]:
    stored = packed(citizen_ids)
    return {pk: unpack(stored.get(pk)) for pk in citizen_ids}


def save(marks: dict[int, Marks]) -> None:
    save_packed({pk: pack(each) for pk, each in marks.items()}, packed(marks))


def packed(citizen_ids: Collection[int], *, locking: bool = False) -> dict[int, Packed]:
    """Of those that have a row."""
    among = bulk.among(citizen_ids)
    sql = f"SELECT citizen_id, floor, read, touched FROM feed_readmarks WHERE citizen_id IN {among}"
    return {row[0]: row[1:] for row in bulk.select(sql, locking=locking)}


def save_packed(marks: dict[int, Packed], with_rows: Container[int]) -> None:
    columns = ("floor", "read", "touched")
    bulk.update(ReadMarks, columns, [(*each, pk) for pk, each in marks.items() if pk in with_rows])
    new = [(*each, pk) for pk, each in marks.items() if pk not in with_rows]
    bulk.insert(ReadMarks, (*columns, "citizen_id"), new)


def pack(marks: Marks) -> Packed:
    floor, read, touched = marks.floor, marks.read, marks.touched
    if len(read) > KEPT * 5 // 4:
        floor, *newest = sorted(read)[-KEPT - 1 :]
        read, touched = set(newest), {post_id for post_id in touched if post_id > floor}
    return floor, _bytes(read), _bytes(touched) if touched else b""


def unpack(stored: Packed | None) -> Marks:
    floor, read, touched = stored or (0, b"", b"")
    return Marks(int(floor), _ids(read) if read else set(), _ids(touched) if touched else set())


def _bytes(ids: set[int]) -> bytes:
    return struct.pack(f"<{len(ids)}q", *ids)


def _ids(stored: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(stored) // 8}q", stored))
