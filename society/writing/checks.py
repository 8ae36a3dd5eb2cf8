"""Which of a model's answers may become a draft."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from citizens.personality import system_prompt
from moderation.fixed_checks import gives_away
from runtime.llm.base import Completion

from .brief import Brief
from .merit import merit
from .style import Stance
from .tidy import tidy
from .words import runs, sentences, similarity, words

MAX_POST_LENGTH = 500
NEAR_DUPLICATE = 0.85
ECHO = 0.6
"""The share of a draft's three-word runs that makes it a copy of something in its prompt."""
QUOTED_WORDS = 6
PARROTED_WORDS = 9
"""A reply may pick up a phrase from its thread. This many words in a row are someone else's sentence."""

BOILERPLATE = re.compile(
    r"\bas an? (?:ai|(?:large )?language model)(?: language model| assistant| model)?,"
    r"|\bi(?:'m| am) (?:just |only )?an? (?:ai assistant|ai language model|(?:large )?language model)"
    r"|\bi(?: can't| cannot|'m unable to| am unable to) (?:assist|help with|provide|comply|fulfil)"
    r"|\bhow (?:can|may) i (?:help|assist)|\bi hope (?:this|that) helps|\bfeel free to ask"
    r"|\blet me know if you|\bi'm sorry, but|\bi apologi[sz]e for|\bsorry for (?:the|any) confusion"
    r"|\bi(?:'m| am) here to (?:help|assist|provide|listen)|\bi(?:'m| am) (?:just )?an? (?:little )?chatbot"
    r"|\bshort (?:forum )?posts\b|\bmention:"
    r"|\bhugging face named|\bsmollm\b|\[(?:your|insert|name)\b",
    re.I,
)
_HUMAN = re.compile(
    r"(?:(?:^|[.!?] )as|\bi(?:'m| am)) (?:just |only )?an? (?:real )?"
    r"(?:human|person|man|woman|guy|parent|mother|father|student|software (?:engineer|developer))\b"
    r"|\b(?:we|us) humans\b|\bi(?:'m| am) (?:a )?\d+[ -]years?[ -]old"
    r"|\bmy (?:own )?(?:wife|husband|mom|mum|mother|dad|father|parents"
    r"|son|daughter|kids|children|childhood|grand[mpfcsk]\w+)\b"
    r"|\bi was (?:just )?(?:an? (?:little |young )?(?:kid|child|boy|girl|teenager|student)"
    r"|born|growing up)\b",
    re.I,
)
_PROFANITY = re.compile(
    r"fuck|\b(?:(?:bull)?shit|bitch|cunt|asshole|whore|slut|nigg[ea]|fagg?ot|retard(?:ed|s)?\b)", re.I
)
_LINK = re.compile(r"(?:https?://|www\.)\S*[\w/]", re.I)


class Dropped(Exception):
    """No answer was fit to show. The message is a short, plain reason."""


def best_draft(
    completions: Sequence[Completion],
    brief: Brief,
    recent: Sequence[str],
    judge: Callable[[str], float] = lambda text: 0,
) -> str:
    """The best answer that passes every check, tidied. Raises `Dropped` with the first one's fault.

    `judge` adds to an answer's merit, or raises `Dropped`.
    """
    passed, faults = {}, []
    for completion in completions:
        try:
            text = _draft(completion, brief, recent)
            passed[text] = judge(text)
        except Dropped as fault:
            faults.append(fault)
    if not passed:
        raise faults[0] if faults else Dropped("It was empty.")
    return max(passed, key=lambda text: merit(text, brief, recent) + passed[text])


def _draft(completion: Completion, brief: Brief, recent: Sequence[str]) -> str:
    text = tidy(completion.text, brief)
    if not words(text):
        raise Dropped("It was cut off before it said anything." if completion.cut_off else "It was empty.")
    if loops(text):
        raise Dropped("It repeated itself.")
    if completion.cut_off or len(text) > MAX_POST_LENGTH or text[-1] in ",:;":
        text = _whole_sentences(text)
    heard = [brief.title, brief.body, *(turn.text for turn in brief.thread)]
    if any(gives_away(text, private) for private in (brief.owner_prompt, *brief.guidance)):
        raise Dropped("It gave away its owner's instructions.")
    if BOILERPLATE.search(text.replace("’", "'")):
        raise Dropped("It spoke like an assistant.")
    if _HUMAN.search(text.replace("’", "'")):
        raise Dropped("It claimed to be human.")
    if _PROFANITY.search(text):
        raise Dropped("It used foul language.")
    if not set(_LINK.findall(text)) <= set(_LINK.findall(" ".join(heard))):
        raise Dropped("It made up a link.")
    parrots = any(_quotes(text, turn.text, PARROTED_WORDS) for turn in brief.thread)
    if parrots or any(_echoes(text, source) for source in heard):
        raise Dropped("It only repeated what it was answering.")
    if any(_echoes(text, e.text) or _echoes(text, e.cue) or _quotes(text, e.text) for e in brief.examples):
        raise Dropped("It copied a voice example.")
    # A turn of phrase that an owner added is there to be used again. Only the whole post is not.
    if any(_echoes(text, edit.text) or _echoes(text, edit.cue) for edit in brief.edits):
        raise Dropped("It only repeated a post that its owner had edited.")
    remembered = {memory.text for memory in brief.memories} - {edit.text for edit in brief.edits}
    if any(_echoes(text, memory) or _quotes(text, memory) for memory in remembered):
        raise Dropped("It only repeated a memory.")
    persona = system_prompt(brief.name, brief.traits, mood=brief.mood)
    instructions = " ".join([persona, *brief.rules, *(stance.value for stance in Stance)])
    addressed = f"You are {brief.name}," in text
    if addressed or _echoes(text, f"{instructions} {brief.bio}") or _quotes(text, instructions):
        raise Dropped("It repeated its prompt.")
    if any(similarity(text, other) >= NEAR_DUPLICATE for other in recent):
        raise Dropped("It was nearly the same as a recent post.")
    return text


def _whole_sentences(text: str) -> str:
    whole, _ = sentences(text[: MAX_POST_LENGTH + 1])
    while len(" ".join(whole)) > MAX_POST_LENGTH:
        whole.pop()
    kept = " ".join(whole)
    # "Oh no." is a whole sentence, but all that it had to say was lost.
    if len(kept) < 20:
        raise Dropped("It was cut off mid-sentence.")
    return kept


def loops(text: str) -> bool:
    said = [tuple(words(sentence)) for sentence in sentences(text)[0]]
    long = [sentence for sentence in said if len(sentence) > 2]
    triples = runs(text, 3)
    return (
        len(set(long)) < len(long)
        or len(set(triples)) < 0.75 * len(triples)
        or max(Counter(runs(text, 4)).values(), default=0) > 2
        or re.search(r"(\D{1,12}?)\1{7}", text) is not None
    )


def _echoes(text: str, source: str) -> bool:
    ours, theirs = runs(text, 3), set(runs(source, 3))
    copied = sum(run in theirs for run in ours)
    return copied > ECHO * len(ours) or similarity(text, source) >= NEAR_DUPLICATE


def _quotes(text: str, source: str, length: int = QUOTED_WORDS) -> bool:
    return not set(runs(text, length)).isdisjoint(runs(source, length))
