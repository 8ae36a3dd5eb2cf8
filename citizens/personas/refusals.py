"""The limits of a persona file, and the ways in which one can be refused."""

from runtime.refusals import Refusal

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_PERSONAS = 10_000


def unreadable(reason: str) -> Refusal:
    return Refusal("not_personas", f"This cannot be read as a persona file: {reason}.")


def too_large(limit: str) -> Refusal:
    return Refusal("file_too_large", f"The file {limit}; split it into smaller ones.", status=413)


def too_many_personas() -> Refusal:
    return too_large(f"has more than {MAX_PERSONAS:,} personas")


def fault(place: str, label: str, problem: str, *, code: str = "invalid_persona") -> Refusal:
    where = ", ".join(filter(None, [place, label]))
    return Refusal(code, f"{where}: {problem[:1].lower()}{problem[1:].rstrip('.')}.")
