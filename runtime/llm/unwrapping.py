"""From what a model sent back to what it meant to say. Every answer of every provider passes through here."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from runtime.llm.endings import Ending, ending_of
from runtime.llm.escapes import CODE, unescaped
from runtime.llm.marks import Kind, Mark, marks_in

EMPTY = "The model's answer was empty."
ONLY_REASONING = "The model sent its reasoning and no answer."
SPENT_ON_REASONING = "The model spent all its tokens on reasoning, and was cut off before it answered."
ONLY_A_CALL = "The model wrote out a call to a tool, and no answer."
MIXED = "The model's answer could not be told apart from its reasoning or control tokens."
FILTERED = "The model or its provider's filter declined to answer"
BROKEN = "The model's server broke the answer off"

_MID_SENTENCE = re.compile(r"""(?:[\w,][ ]["'“(]?|\w[=(]|\w-)\Z""")
_GOES_ON = re.compile(r"""["'”)]?(?:[ ][a-z]|[,.;:?!](?!\S))""")
_TYPE_ARGUMENT = re.compile(r"(?<=\w)<[A-Z][a-z]\w*>")
_CALLED_A_MARK = re.compile(r" (?:tag|token|block|mark|marker|section|element)s?\b")

_HM = r"(?:(?:okay|ok|alright|all right|so|hmm+|well|right|first|now|got it)\b[,.!]?\s+)"
_THE_USER = (
    r"(?:the )?(?:user|prompt)(?:'s (?:request|message|question|asking)| (?:just |has |is )?"
    r"(?:want|ask|request|sa[iy]|wrote|gave|give|provided|sent|would like|needs))"
)
_PLANS = (
    r"(?:(?:i|we) (?:need to|should|must|have to)|i(?:'m| am) (?:being )?(?:asked|supposed) to|let me|let's) "
    r"(?:write|respond|reply|answer|produce|craft|draft|compose|generate|output|mention|come up with"
    r"|analy[sz]e|figure out|tackle|unpack|stay in character|keep it|break (?:this|it) down"
    r"|think(?=[.,:]| step| through))"
)
_OWN_TASK = r"[^.]{0,80}\b(?:me|post|reply|response)\b"
_DELIBERATES = re.compile(
    rf"\A{_HM}+{_THE_USER}(?:{_OWN_TASK}|.{{0,300}}\b(?:let me|i need to)\b)"
    rf"|\A{_HM}*{_THE_USER}.{{0,300}}\b{_PLANS}",
    re.I | re.S,
)
_MAY_DELIBERATE = re.compile(
    rf"\A{_HM}*(?:{_THE_USER}|{_PLANS})|\A{_HM}+.{{0,300}}\b(?:{_THE_USER}|{_PLANS})|\A.{{0,12}}(?:用户|我需要)",
    re.I | re.S,
)


class Unwrapped(NamedTuple):
    text: str
    unusable: str = ""
    """Why there is no text."""


def unwrap(raw: str, finish_reason: object = None, reasoning: str = "") -> Unwrapped:
    """`reasoning` is what the server itself set apart as such. In doubt there is no text."""
    ending = ending_of(finish_reason)
    if ending in (Ending.FILTERED, Ending.BROKEN):
        word = re.sub(r"\W+", " ", str(finish_reason))[:40]
        return Unwrapped("", f"{FILTERED if ending is Ending.FILTERED else BROKEN} ({word}).")
    raw, reasoning, cut_off = raw.lstrip("\ufeff").strip(), reasoning.strip(), ending is Ending.LENGTH
    # Some servers put the reasoning in both fields. A short answer may well be all that was thought.
    copied = raw.startswith(reasoning) and (cut_off if raw == reasoning else len(reasoning) > 40)
    rest = raw.removeprefix(reasoning).strip() if copied else raw
    if (text := _answer_in(rest, cut_off)) is None:
        return Unwrapped("", MIXED)
    # A chat template may open the reasoning in the prompt. Until it is closed, only its voice tells.
    voice = _MAY_DELIBERATE if cut_off and not reasoning and rest.startswith(text) else _DELIBERATES
    if text and not voice.match(text.replace("’", "'")):
        return Unwrapped(unescaped(text).strip())
    if cut_off:
        return Unwrapped("", SPENT_ON_REASONING)
    if text:
        return Unwrapped("", MIXED)
    private = {mark.subject for mark in marks_in(raw) if mark.kind in (Kind.PRIVATE, Kind.PRIVATE_END)}
    if private & {"tool", "function"}:
        return Unwrapped("", ONLY_A_CALL)
    return Unwrapped("", ONLY_REASONING if reasoning or private else EMPTY)


def has_marks(text: str) -> bool:
    """Whether an unwrapped text has any that may be more than talk about them."""
    return any(mark.kind is Kind.PRIVATE or not mark.plain for mark in _candidates(text, cut_off=False))


def _answer_in(raw: str, cut_off: bool) -> str | None:
    """What stands outside every private section, in the last answer. None if that is not certain."""
    said: list[str] = []
    private: Mark | None = None
    interrupted = unsure = False
    position = 0
    for mark in [*_used(raw, cut_off), Mark(len(raw), len(raw), Kind.OTHER_SPEAKER, "", False, False)]:
        piece, position = raw[position : mark.start], mark.end
        if private:
            if _ends(private, mark):
                said, private = [] if mark.kind is Kind.ANSWER else said, None
            continue
        if piece.strip() or (piece and said):
            unsure = unsure or (interrupted and bool(piece.strip()))
            said.append(piece)
        match mark.kind:
            case Kind.PRIVATE:
                private = mark
            case Kind.PRIVATE_END | Kind.ANSWER:  # so all before it was reasoning
                said, interrupted, unsure = [], False, False
            case Kind.END | Kind.UNKNOWN:
                interrupted = bool(said) or (cut_off and mark.kind is Kind.UNKNOWN)
            case Kind.OTHER_SPEAKER:
                break
    return None if unsure else "".join(said).strip()


def _ends(private: Mark, mark: Mark) -> bool:
    if mark.kind is Kind.PRIVATE_END:
        return mark.subject == private.subject or not (mark.plain or private.plain)
    return mark.kind is Kind.ANSWER and not mark.plain


def _candidates(text: str, cut_off: bool) -> list[Mark]:
    """Without headings, and marks that are plainly being talked about."""
    marks = [mark for mark in marks_in(text) if not _is_named(text, mark)]
    closed = {mark.subject: mark.start for mark in marks if mark.kind is Kind.PRIVATE_END}
    return [
        mark
        for mark in marks
        if not mark.doubtful or closed.get(mark.subject, -1) > mark.start or (cut_off and mark.start == 0)
    ]


def _is_named(text: str, mark: Mark) -> bool:
    before = text[max(0, mark.start - 3) : mark.start]
    quoted = before.endswith("`") and "``" not in before and text.startswith("`", mark.end)
    if quoted or _TYPE_ARGUMENT.match(text, mark.start):
        return True
    return bool(_MID_SENTENCE.search(before) and _CALLED_A_MARK.match(text, mark.end))


def _used(text: str, cut_off: bool) -> Iterator[Mark]:
    """Without those that are part of a sentence or of code, as in an answer about XML."""
    code = [edge for found in re.finditer(CODE, text) for edge in found.span()]
    shown: set[str] = set()
    private: Mark | None = None
    position = 0
    for mark in _candidates(text, cut_off):
        in_code = bisect(code, mark.start) % 2 == 1
        led_to = bool(_MID_SENTENCE.search(text[max(position, mark.start - 3) : mark.start]))
        goes_on, position = bool(_GOES_ON.match(text, mark.end)), mark.end
        if private:
            # Reasoning may speak of its own end. If it was cut off, no later end sets that right.
            talk = mark.kind is Kind.PRIVATE or (cut_off and goes_on and (led_to or mark.subject in shown))
            if not talk and _ends(private, mark):
                private, shown = None, set()
        elif mark.kind is Kind.PRIVATE_END or (mark.kind is Kind.END and mark.plain):
            talk = mark.subject in shown and (in_code or goes_on or mark.end == len(text))
        else:
            talk = in_code or (led_to and (mark.plain or goes_on))
            private = mark if mark.kind is Kind.PRIVATE and not talk else None
        if talk:
            shown.add(mark.subject)
        else:
            yield mark
