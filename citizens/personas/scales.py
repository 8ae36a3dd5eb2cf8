"""Bringing a file's scores to the scale of 0 to 1. A score is never clamped."""

from collections.abc import Sequence

from runtime.refusals import Refusal

from .persona import Persona, Score
from .refusals import fault

SCALES = {
    "0-1": (0, 1),
    "0-5": (0, 5),
    "1-5": (1, 5),
    "1-7": (1, 7),
    "0-10": (0, 10),
    "1-10": (1, 10),
    "0-100": (0, 100),
}
UNKNOWN_SCALE = "unknown_scale"


def scale_of(personas: Sequence[Persona]) -> str:
    """The one scale that the scores plainly share, where the file states none."""
    rows = [(p, unstated) for p in personas if (unstated := [s for s in p.scores.values() if not s.scale])]
    scores = [(persona, score) for persona, row in rows for score in row]
    for persona, score in scores:
        if not 0 <= score.value <= 100:
            raise fault(persona.place, score.label, f"{score.value:g} is on none of {', '.join(SCALES)}")
    above_one = [pair for pair in scores if pair[1].value > 1]
    if not above_one:
        return "0-1"
    if len(above_one) <= len(scores) / 2:
        raise _ask(*above_one[0])
    if len([score for _, score in scores if score.value > 10]) > len(scores) / 2:
        highest: dict[str, float] = {}
        for _, score in scores:
            highest[score.label] = max(score.value, highest.get(score.label, 0))
        # A row or a column of small numbers may have been typed on another scale.
        odd = [(persona, row[0]) for persona, row in rows if max(score.value for score in row) <= 10]
        odd += [(p, score) for p, score in scores if 0 < score.value < 1 or highest[score.label] <= 5]
        likely = "0-100"
    else:
        odd, likely = [(p, score) for p, score in scores if not 1 <= score.value <= 5], "1-5"
    if odd:
        raise _ask(*odd[0])
    return likely


def traits_of(persona: Persona, scale: str) -> dict[str, float]:
    """Its scores, converted, and its estimates."""
    traits = dict(persona.estimates)
    for trait, score in persona.scores.items():
        low, high = SCALES[score.scale or scale]
        if not low <= score.value <= high:
            raise fault(persona.place, score.label, f"{score.value:g} is not between {low} and {high}")
        traits[trait] = score.value if high == 1 else round((score.value - low) / (high - low), 6)
    return traits


def _ask(persona: Persona, score: Score) -> Refusal:
    problem = (
        f"{score.value:g} leaves the scale of the traits in doubt. "
        f"Correct it, or choose the file's scale: {', '.join(SCALES)}"
    )
    return fault(persona.place, score.label, problem, code=UNKNOWN_SCALE)
