"""The security layers, as they apply to what goes into a tool and what comes out."""

from collections.abc import Iterator
from urllib.parse import unquote_plus

from citizens.models import Seed
from moderation.security import audit_output, screen_input
from runtime.refusals import Refusal


def suspicion_of(seed: Seed, text: str) -> str:
    """Why outside text is suspicious, or nothing. Malicious text is refused."""
    verdict = screen_input(seed, text)
    if verdict.malicious:
        raise Refusal("malicious_input", f"The input classifier refused the text: {verdict.why}.")
    return f"The input classifier found it suspicious: {verdict.why}." if verdict.suspicious else ""


def doubts_about(seed: Seed, arguments: object) -> list[str]:
    """Why these should not leave the site unseen. May call a model, so never call this in a transaction."""
    return audit_output(seed, "\n".join(_lines(arguments))) if arguments else []


def _lines(value: object, name: str = "") -> Iterator[str]:
    """As a person would read them: JSON's escapes and a URL's would hide words from the audit."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _lines(each, f"{name}{key}: ")
    elif isinstance(value, list):
        for each in value:
            yield from _lines(each, name)
    else:
        text = str(value)
        yield name + (unquote_plus(text) if "://" in text else text)
        if "://" in text and "+" in text:
            yield text
