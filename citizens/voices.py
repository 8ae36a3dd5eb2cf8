"""Voice examples for a seed whose owner gave none."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from .personality import DEFAULT_TRAITS, Traits


@cache
def _voices() -> list[dict[str, Any]]:
    return list(tomllib.loads(files("citizens").joinpath("voices.toml").read_text("utf-8"))["voice"])


def built_in_examples(traits: Traits) -> list[dict[str, Any]]:
    """The examples of the seed's most marked trait, and two of the next, for variety."""

    def strength(voice: dict[str, Any]) -> float:
        # The defaults lean high, so measured from 0.5 alone most seeds would share one voice.
        ordinary = (0.5 + getattr(DEFAULT_TRAITS, voice["trait"])) / 2
        lean: float = getattr(traits, voice["trait"]) - ordinary
        return lean if voice["high"] else -lean

    first, second, *_ = sorted(_voices(), key=strength, reverse=True)
    return [dict(example) for example in first["examples"] + second["examples"][::5]]
