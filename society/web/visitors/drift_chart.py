"""How far each trait has drifted, as bars on either side of its baseline."""

from typing import NamedTuple

from citizens.personality import Traits
from citizens.personality.evolution import BOUND

from .charts import TRAIT_LABELS


class Bar(NamedTuple):
    label: str
    baseline: float
    drift: float
    left: float
    """This and `width` are percentages of a scale that runs from bound to bound."""
    width: float


def drift_bars(traits: Traits, baseline: Traits) -> list[Bar]:
    bars = []
    for label, now, base in zip(TRAIT_LABELS, traits, baseline, strict=True):
        drift = round(now - base, 3) or 0.0  # never minus zero
        reach = 50 * drift / BOUND
        bars.append(Bar(label, base, drift, 50 + min(0, reach), abs(reach)))
    return bars
