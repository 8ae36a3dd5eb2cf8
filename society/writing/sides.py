"""A stance in words, for a model.

The claim comes last, after the post that is answered: told only that "the claim" is right, a small model
takes that post for the claim, and agrees with it.
"""

from citizens.personality.opinions import side

from .brief import Brief


def conviction_in_words(stance: float) -> str:
    if side(stance) == "undecided":
        return "are undecided about"
    return f"{'strongly ' * (abs(stance) >= 0.6)}{'agree' if stance > 0 else 'disagree'} with"


def position(brief: Brief, quoted_claim: str) -> str:
    if brief.stance is None:
        return f"The debate is on {quoted_claim}"
    own, theirs = side(brief.stance), side(brief.answered_stance or 0)
    whose = "" if "undecided" in (own, theirs) else "Like them, " if own == theirs else "Unlike them, "
    return f"{whose}{'you' if whose else 'You'} {conviction_in_words(brief.stance)} the motion {quoted_claim}"


def direction(brief: Brief) -> str:
    own, theirs = side(brief.stance or 0), side(brief.answered_stance or 0)
    if own == "undecided":
        return "Say what would settle it for you"
    argue = "argue for it" if own == "for" else "argue against it"
    if theirs == "undecided":
        return f"Say what you think should happen, and {argue} with one reason"
    return f"Back them up: {argue} with a new reason" if own == theirs else f"Rebut them, and {argue}"
