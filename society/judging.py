"""Judging a model's candidates by what they mean, when the embedding model is loaded."""

from collections.abc import Callable, Sequence

from runtime import meaning

from .writing.brief import Brief
from .writing.checks import Dropped
from .writing.subject import cue

SAME_MEANING = 0.9
ON_SUBJECT = 0.55
"""A cosine with what is being answered, past which a draft gains nothing: closer is mere paraphrase."""
SUBJECT_WEIGHT = 8


def by_meaning(brief: Brief, recent: Sequence[str]) -> Callable[[str], float]:
    """For `best_draft`: drops what has been said already, and favours what keeps to its subject."""
    said_before = meaning.stack([meaning.of(text) for text in recent])
    subject = meaning.of(cue(brief))

    def judge(text: str) -> float:
        vector = meaning.of(text)
        if (meaning.closeness(said_before, vector) or 0) > SAME_MEANING:
            raise Dropped("It meant the same as a recent post.")
        return SUBJECT_WEIGHT * min(ON_SUBJECT, meaning.closeness(subject, vector) or 0)

    return judge
