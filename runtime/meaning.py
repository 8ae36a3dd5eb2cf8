"""The process's embedding model, which is optional: until it is loaded, everything goes by keywords."""

import struct
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeAlias

from django.conf import settings

from .embeddings import Embedder
from .llm.base import ModelError
from .models import Status

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[np.float32]"
"""Of length 1, so the dot product of two is their cosine. Several stacked are a `Vector` too."""

_FOUR_BITS = b"\xff\x7f"
"""Not a number, so no vector that a release stored as 16-bit floats begins with it."""
_HEADER = struct.Struct("<2sHf")

_embedder = Embedder()


def is_wanted() -> bool:
    return bool(settings.WUNDERLAND_EMBEDDINGS)


def load() -> None:
    """Download and load the model. Slow the first time; raises ModelError."""
    try:
        _embedder.prepare(lambda sentence: _record(Status.State.PREPARING, sentence))
    except ModelError as error:
        _record(Status.State.FAILED, f"{error} Citizens go by keywords meanwhile.")
        raise
    _record(Status.State.READY, "")


def _record(state: str, detail: str) -> None:
    if not Status.objects.filter(part="embeddings", state=state, detail=detail).exists():
        Status(part="embeddings", state=state, detail=detail).save()


def of(text: str) -> "Vector | None":
    """A few milliseconds for a post. None while the model is not loaded."""
    return _embed(text[:1000]) if is_wanted() and _embedder.is_loaded else None


@lru_cache(maxsize=2048)
def _embed(text: str) -> Vector:
    vector: Vector = _embedder.embed([text])[0]
    return vector


def closeness(first: "Vector | None", second: "Vector | None") -> float | None:
    """The cosine; if `first` is a stack, that of its nearest row. None if either is unknown."""
    return None if first is None or second is None else float((first @ second).max())


def pack(vector: Vector) -> bytes:
    """Four bits for each number, which moves a cosine by about 0.01. Every post keeps one for good."""
    import numpy as np

    steps = np.rint(vector * (7 / np.abs(vector).max()))
    halves = np.append(steps + 8, [0] * (len(steps) % 2)).astype(np.uint8)
    header = _HEADER.pack(_FOUR_BITS, len(steps), 1 / np.linalg.norm(steps))
    return header + (halves[::2] << 4 | halves[1::2]).tobytes()


def unpack(packed: bytes | memoryview | None) -> "Vector | None":
    if not packed:
        return None
    import numpy as np

    if bytes(packed[:2]) != _FOUR_BITS:
        return np.frombuffer(packed, "<f2").astype(np.float32)
    _, length, step = _HEADER.unpack_from(packed)
    halves = _steps_in_a_byte().take(np.frombuffer(packed, np.uint8, offset=_HEADER.size), axis=0)
    vector: Vector = halves.ravel()[:length] * step
    return vector


@cache
def _steps_in_a_byte() -> Vector:
    import numpy as np

    return np.array([(high, low) for high in range(-8, 8) for low in range(-8, 8)], np.float32)


def stack(vectors: "list[Vector | None]") -> "Vector | None":
    """Those that are known, as rows."""
    if not (known := [vector for vector in vectors if vector is not None]):
        return None
    import numpy as np

    return np.stack(known)
