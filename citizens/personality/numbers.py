"""The two pieces of arithmetic that every formula shares."""

import math


def clamp(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return low if value < low else high if value > high else value


def round_half_up(value: float) -> int:
    """Python's own `round` sends halves to the even neighbour, which the formulas do not."""
    return math.floor(value + 0.5)


def require_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
        raise ValueError(f"{name} must be a number, not {value!r}.")
    return value
