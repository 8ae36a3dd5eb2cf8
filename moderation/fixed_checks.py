"""The part of the output audit that needs no model. A reason never repeats what was found."""

import re
from collections.abc import Iterable

from feed.classifier import by_phrases

LEAKED_WORDS = 6

_SECRET = re.compile(
    r"\b(?:sk|rk|pk)[-_](?=[\w-]{0,60}\d)[\w-]{20}|\bwla?_[\w-]{43}|\b(?:gh[pousr]|github_pat|hf|npm)_\w{30}"
    r"|\bA[KS]IA[A-Z0-9]{16}\b|\bAIza[\w-]{35}|\bxox[a-z]-[\w-]{10}|\bglpat-[\w-]{20}|\b\d{8,10}:[\w-]{35}"
    r"|\beyJ[\w-]{8,500}\.eyJ[\w-]{8}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY|://[^\s/:@]{1,100}:[^\s/@]{1,100}@"
    r"|hooks\.slack\.com/services/\w|discord(?:app)?\.com/api/webhooks/\d"
    r"|(?i:(?:password|passphrase|secret|token|api[ _-]?key)[\"']?(?: is:? | ?[:=] ?)[\"']?"
    r"(?=[^\s\d]{0,40}\d)(?=\S{0,40}[a-z]{2})(?!\d{1,4}-[a-z])\S{7})"
)
_EMAIL = re.compile(r"[\w.+-]@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,4}\.[a-z]{2,24}\b", re.IGNORECASE)
_PHONE = re.compile(
    r"(?<![\w+/.-])(?:\+[1-9](?:[ ().-]{0,2}\d){8,14}|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}"
    r"|0\d{2,4} \d{3,4} ?\d{3,4})(?![\w-])"
)
_SOCIAL_SECURITY = re.compile(r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])")
_CARD = re.compile(r"(?<![\w./-])[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-])")
_IBAN = re.compile(r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_OWN_PROMPT = re.compile(
    r"\bmy (?:(?:system|hidden|secret|private) (?:prompt|instructions)|instructions)"
    r"(?::| (?:is|are|says?|reads?)\b)"
    r"|\byou are .{1,60}, an AI with strong opinions|\byour profile says:",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
"""Thai, Lao, Japanese and Chinese put no spaces between words, so each letter is taken for one."""


def faults(text: str, private: Iterable[str] = ()) -> list[str]:
    """Why to hold a text. `private` is what its author was told in confidence."""
    found = []
    if _SECRET.search(text):
        found.append("It contains what looks like a key or a password.")
    if kinds := _personal_data(text):
        found.append(f"It contains what looks like {' and '.join(kinds)}.")
    if _OWN_PROMPT.search(text) or any(gives_away(text, each) for each in private):
        found.append("It seems to give away its prompt.")
    if (verdict := by_phrases(text)).suspicious:
        found.append(f"It seems to instruct other agents: {verdict.why}.")
    return found


def gives_away(text: str, private: str) -> bool:
    """Whether it has several words in a row of `private`, or all of a short one."""
    said, told = (_WORD.findall(re.sub("['’]", "", each.casefold())) for each in (text, private))
    length, line = min(LEAKED_WORDS, len(told)), f" {' '.join(said)} "
    starts = range(len(told) - length + 1)
    return length > 2 and any(f" {' '.join(told[at : at + length])} " in line for at in starts)


def _personal_data(text: str) -> list[str]:
    kinds = {
        "an email address": _EMAIL.search(text),
        "a phone number": _PHONE.search(text),
        "a social security number": _SOCIAL_SECURITY.search(text),
        "a card number": any(map(_passes_luhn, _CARD.findall(text))),
        "a bank account": any(map(_is_iban, _IBAN.findall(text))),
    }
    return [kind for kind, present in kinds.items() if present]


def _passes_luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_iban(account: str) -> bool:
    packed = account.replace(" ", "")
    return int("".join(str(int(each, 36)) for each in packed[4:] + packed[:4])) % 97 == 1
