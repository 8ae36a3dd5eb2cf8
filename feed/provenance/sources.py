"""The three things that `verify` reads: the database, an export and a proof file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from runtime.decoding import decode
from runtime.records import Record
from runtime.refusals import Refusal
from runtime.transactions import snapshot

from . import stored
from .checking import Wrong, check_proof, check_world
from .rows import Batch, Key, Link, Proof, SignedPost

MAX_RECORD = 100_000
"""Characters in a proof file, or in a line of an export. The longest real one has about 9,000."""

Shape = TypeVar("Shape", bound=Record)
Watch = Callable[[Iterable[Link]], Iterable[Link]]
"""Passes the links on, to show progress."""


class Verified(NamedTuple):
    counts: Counter[str]
    batches: list[Batch]


def verify_database(watch: Watch = iter) -> Verified:
    # Closed here, so that no cursor outlives the snapshot when a wrong record ends the reading.
    with snapshot(), closing(stored.posts()) as posts, closing(stored.links()) as links:
        batches = list(_stored(Batch, "anchor", "id", stored.batches()))
        keys = list(_stored(Key, "citizen", "citizen", stored.keys()))
        signed = _stored(SignedPost, "post", "id", posts)
        return Verified(
            check_world(keys, signed, watch(_stored(Link, "post", "post", links)), batches), batches
        )


def verify_export(folder: Path, watch: Watch = iter) -> Verified:
    for name in ("posts", "proofs", "keys", "anchors"):
        if not (folder / f"{name}.jsonl").is_file():
            raise Refusal("not_an_export", f"{folder} has no {name}.jsonl; `wunderland export` writes it.")
    batches = list(_lines(Batch, folder / "anchors.jsonl"))
    keys, posts = _lines(Key, folder / "keys.jsonl"), _lines(SignedPost, folder / "posts.jsonl")
    return Verified(check_world(keys, posts, watch(_lines(Link, folder / "proofs.jsonl")), batches), batches)


def verify_proof(path: Path) -> Verified:
    with path.open("rb") as file:
        text = decode(file.read(4 * (MAX_RECORD + 2))).text
    try:
        proof = _parse(Proof, text)
    except ValueError as error:
        raise Refusal("not_a_proof", f"{path.name} is not a post's proof: {error}.") from None
    return Verified(check_proof(proof), [proof.anchor] if proof.anchor else [])


def _stored(shape: type[Shape], kind: str, key: str, rows: Iterable[Any]) -> Iterator[Shape]:
    for row in rows:
        try:
            yield shape.model_validate(row)
        except ValidationError as error:
            raise Wrong(kind, row[key], f"is damaged: {_problem(error)}") from None


def _lines(shape: type[Shape], path: Path) -> Iterator[Shape]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD + 1), ""), 1):
            try:
                if line.strip():
                    yield _parse(shape, line)
            except ValueError as error:
                start = line[:20].encode("unicode_escape").decode()
                raise Wrong(
                    "line", number, f"of {path.name}, which begins {start}, is damaged: {error}"
                ) from None


def _parse(shape: type[Shape], text: str) -> Shape:
    if len(text) > MAX_RECORD:
        raise ValueError(f"it has more than {MAX_RECORD:,} characters")
    try:
        return shape.model_validate_json(text, strict=True)
    except ValidationError as error:
        raise ValueError(_problem(error)) from None


def _problem(error: ValidationError) -> str:
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f"it has no {field}"
    return f"its {field} is malformed" if field else "it is not one JSON object"
