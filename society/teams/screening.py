"""The input classifier, as it applies to what the members of a team read."""

from collections.abc import Sequence

from citizens.models import Seed
from runtime.refusals import Refusal
from society.tools.screening import suspicion_of
from society.writing.speaking import Note


def require_harmless(readers: Sequence[Seed], text: str) -> None:
    """Refuses what any of them would. Seeds with the same profile judge alike, so one of each is asked."""
    for seed in {seed.security.input_classifier: seed for seed in readers}.values():
        suspicion_of(seed, text)


def sift(seed: Seed, notes: Sequence[Note]) -> tuple[list[Note], list[str]]:
    """The notes that it may read, and what its owner should know about any of them."""
    kept, cautions = [], []
    for note in notes:
        try:
            caution = suspicion_of(seed, note.text)
            kept.append(note)
        except Refusal as refusal:
            caution = refusal.message
        if caution:
            cautions.append(f"{note.source}. {caution}")
    return kept, cautions
