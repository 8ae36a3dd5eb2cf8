"""The Merkle tree of RFC 6962, over hashes in hex. Its prefixes keep a node from passing for a leaf."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Literal

Step = tuple[Literal["left", "right"], str]
"""A sibling's side and hash."""


def _leaf(value: str) -> bytes:
    return sha256(b"\0" + bytes.fromhex(value)).digest()


def _node(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def _levels(values: Sequence[str]) -> Iterator[list[bytes]]:
    """From the leaves to the root. A node with no sibling goes up as it is."""
    yield (level := list(map(_leaf, values)))
    while len(level) > 1:
        yield (level := [*map(_node, level[::2], level[1::2]), *level[len(level) // 2 * 2 :]])


def root(values: Sequence[str]) -> str:
    *_, top = _levels(values)
    return top[0].hex() if top else sha256().hexdigest()


def path(values: Sequence[str], index: int) -> list[Step]:
    steps: list[Step] = []
    for level in _levels(values):
        if index ^ 1 < len(level):
            steps.append(("left" if index % 2 else "right", level[index ^ 1].hex()))
        index //= 2
    return steps


def root_by_path(value: str, steps: Iterable[Step]) -> str:
    node = _leaf(value)
    for side, sibling in steps:
        node = _node(bytes.fromhex(sibling), node) if side == "left" else _node(node, bytes.fromhex(sibling))
    return node.hex()
