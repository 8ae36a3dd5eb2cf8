"""The process's embedding model, which is optional: until it is loaded, everything goes by keywords."""

from functools import lru_cache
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
    return vector.astype("<f2").tobytes()


def unpack(packed: bytes | memoryview | None) -> "Vector | None":
    if not packed:
        return None
    import numpy as np

    return np.frombuffer(packed, "<f2").astype(np.float32)


def stack(vectors: "list[Vector | None]") -> "Vector | None":
    """Those that are known, as rows."""
    if not (known := [vector for vector in vectors if vector is not None]):
        return None
    import numpy as np

    return np.stack(known)
