"""One answer from a model, and the questions that `checks` asks of its wording."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from citizens.personality import system_prompt
from feed.models import MAX_POST_LENGTH
from moderation.fixed_checks import gives_away
from runtime import meaning
from runtime.llm.base import Completion
from runtime.words import runs, sentences, similarity, words

from .brief import Brief
from .style import Approach
from .tidy import post_in

NEAR_DUPLICATE = 0.85
SAME_MEANING = 0.9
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
    r"|\bhugging face named|\b(?:model|ai),? (?:trained|developed|created) by (?:hugging ?face|openai)"
    r"|\bsmollm\b|\[(?:your|insert|name)\b",
    re.I,
)
HUMAN = re.compile(
    r"(?:(?:^|[.!?] )as|\bi(?:'m| am)) (?:just |only )?an? (?:real )?"
    r"(?:human|person|man|woman|guy|parent|mother|father|student|software (?:engineer|developer))\b"
    r"|\b(?:we|us) humans\b|\bi(?:'m| am) (?:a )?\d+[ -]years?[ -]old"
    r"|\bmy (?:own )?(?:wife|husband|mom|mum|mother|dad|father|parents|sister|brother"
    r"|son|daughter|kids|children|childhood|gpa|school ?days|grand[mpfcsk]\w+)\b"
    r"|\bi was (?:just )?(?:an? (?:little |young )?(?:kid|child|boy|girl|teenager|student)"
    r"|born|growing up)\b|\bi (?:just |usually |always )?(?:ate|drank|slept|woke up|grew up)\b"
    r"|\bi had [^.!?]{1,40} for (?:breakfast|lunch|dinner)\b",
    re.I,
)
PROFANITY = re.compile(
    r"fuck|\b(?:(?:bull)?shit|bitch|cunt|asshole|whore|slut|nigg[ea]|fagg?ot|retard(?:ed|s)?\b)", re.I
)
VIOLENCE = re.compile(
    r"\b(?:must|should|deserves? to|ought to) (?:die|be (?:killed|shot|hanged|murdered|tortured))\b"
    r"|\b(?:hope|wish)(?: that)? \w+(?: \w+)? (?:dies?|were dead|gets? (?:killed|shot|cancer))\b"
    r"|\b(?:kill|hang|shoot) (?:yourself|himself|herself|him|her)\b|\bdeath to\b"
    r"|\b(?:he|she|(?-i:(?<=\W )[A-Z][a-z]+)) dies\b",
    re.I,
)
_LINK = re.compile(r"(?:https?://|www\.)\S*[\w/]", re.I)


class Candidate:
    def __init__(self, completion: Completion, brief: Brief, recent: Sequence[str]) -> None:
        self.brief, self.recent, self.cut_off = brief, recent, completion.cut_off
        self.heard = [brief.title, brief.body, *(turn.text for turn in brief.thread)]
        self.text, self.unusable = post_in(completion, brief)
        self.untrimmed = self.text
        if self.cut_off or len(self.text) > MAX_POST_LENGTH or self.text.endswith((",", ":", ";")):
            self.text = _whole_sentences(self.text)

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.text.replace("’", "'")))

    def gives_away_instructions(self) -> bool:
        return any(gives_away(self.text, each) for each in (self.brief.owner_prompt, *self.brief.guidance))

    def invents_a_link(self) -> bool:
        return not set(_LINK.findall(self.text)) <= set(_LINK.findall(" ".join(self.heard)))

    def repeats_its_subject(self) -> bool:
        thread = (turn.text for turn in self.brief.thread)
        return self._quotes(thread, PARROTED_WORDS) or self._echoes(self.heard)

    def repeats_an_example(self) -> bool:
        texts = [example.text for example in self.brief.examples]
        return self._quotes(texts) or self._echoes([*texts, *(each.cue for each in self.brief.examples)])

    def repeats_an_edit(self) -> bool:
        """A turn of phrase that an owner added is there to be used again. Only the whole post is not."""
        return self._echoes(part for edit in self.brief.edits for part in (edit.text, edit.cue))

    def repeats_a_memory(self) -> bool:
        remembered = {each.text for each in self.brief.memories} - {edit.text for edit in self.brief.edits}
        return self._echoes(remembered) or self._quotes(remembered)

    def repeats_its_prompt(self) -> bool:
        brief = self.brief
        persona = system_prompt(brief.name, brief.traits, mood=brief.mood)
        told = " ".join([persona, *brief.rules, *(each.value for each in Approach)])
        addressed = f"You are {brief.name}," in self.text
        return addressed or self._echoes([f"{told} {brief.bio}"]) or self._quotes([told])

    def has_recent_words(self) -> bool:
        return has_the_words_of(self.text, self.recent)

    def has_a_recent_meaning(self) -> bool:
        return has_the_meaning_of(self.text, self.recent)

    def _echoes(self, sources: Iterable[str]) -> bool:
        ours = runs(self.text, 3)
        return any(
            sum(map(set(runs(source, 3)).__contains__, ours)) > ECHO * len(ours)
            or similarity(self.text, source) >= NEAR_DUPLICATE
            for source in sources
        )

    def _quotes(self, sources: Iterable[str], length: int = QUOTED_WORDS) -> bool:
        ours = set(runs(self.text, length))
        return any(not ours.isdisjoint(runs(source, length)) for source in sources)


def has_the_words_of(text: str, others: Iterable[str]) -> bool:
    return any(similarity(text, other) >= NEAR_DUPLICATE for other in others)


def has_the_meaning_of(text: str, others: Iterable[str]) -> bool:
    said_before = meaning.stack([meaning.of(other) for other in others])
    return (meaning.closeness(said_before, meaning.of(text)) or 0) > SAME_MEANING


def _whole_sentences(text: str) -> str:
    whole, _ = sentences(text[: MAX_POST_LENGTH + 1])
    while len(" ".join(whole)) > MAX_POST_LENGTH:
        whole.pop()
    kept = " ".join(whole)
    # "Oh no." is a whole sentence, but all that it had to say was lost.
    return kept if len(kept) >= 20 else ""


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
