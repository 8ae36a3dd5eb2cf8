"""How good a draft is, for choosing among those that passed the checks."""

import re
from collections.abc import Sequence

from citizens.personality import system_prompt
from runtime import meaning
from runtime.words import runs, stems, words

from .brief import Brief
from .style import word_budget
from .subject import cue, key_phrase

ON_SUBJECT = 0.55
"""A cosine with what is being answered, past which a draft gains nothing: closer is mere paraphrase."""
_FILLER = re.compile(
    r"\b(?:i agree|great (?:point|question|idea|post)|good point|thanks? (?:you )?for|interesting"
    r"|i understand|it(?:'s| is) important|(?:this|the) (?:paper|article|statement|sentence)"
    r"|forum|strong opinions|an ai|i'm not sure|such as|various|potential|it's like|i meant"
    r"|i'm saying|crucial|essential|like to know|mention\w*)\b",
    re.I,
)
_PUZZLED = re.compile(
    r"\b(?:referring to|trying to say|getting at|what you mean"
    r"|(?:not|don't) understand|like me to|the original)\b",
    re.I,
)
_COARSE = re.compile(r"\b(?:sexy?|porn\w*|crap\w*|stupid|idiots?|sucks|drunk|stoned)\b", re.I)


def names_itself(text: str, brief: Brief) -> bool:
    return brief.occasion != "introduction" and brief.name in text


def merit(text: str, brief: Brief, recent: Sequence[str]) -> float:
    """Higher for a post that is on its subject, in its author's voice, fresh and short."""
    answered = cue(brief)[:2000]
    said, subject = stems(text), stems(answered)
    background = stems(f"{brief.title} {brief.body[:2000]}")
    example_subjects = stems(" ".join(example.cue for example in brief.examples))
    voice = stems(" ".join(example.text for example in brief.examples)) - example_subjects
    triples = runs(text, 3)
    parroted = set(runs(answered, 3)).intersection(triples)
    copied = {run for example in brief.examples for run in runs(example.text, 3)}.intersection(triples[2:])
    persona = system_prompt(brief.name, brief.traits, owner_prompt=brief.owner_prompt, mood=brief.mood)
    recited = [
        run for run in set(runs(persona, 2)).intersection(runs(text, 2)) if len(stems(" ".join(run))) > 1
    ]
    start = words(text)[:2]
    return (
        (1.5 if said & subject else 0)
        + (1.0 if said & stems(key_phrase(brief)) else 0)
        + 0.4 * min(2, len(said & (subject | background)))
        + 0.4 * min(4, len(said & voice))
        + (0.7 if start[:1] in (words(example.text)[:1] for example in brief.examples) else 0)
        + 0.3 * min(4, len(said - subject - voice))
        - 1.5 * len(said & example_subjects - subject - background)
        - 4.0 * len(parroted) / max(1, len(triples))
        - 0.3 * len(copied)
        - 1.0 * len(recited)
        - 1.0 * len(said & stems(brief.owner_prompt) - voice - subject)
        - 0.5 * (sum(bool(stems(word)) for word in words(text)) - len(said))
        - 4.0 * names_itself(text, brief)
        - 0.4 * text.count('"')
        - 1.0 * text.count("(")
        - 1.0 * len(_FILLER.findall(text))
        - 2.5 * len(_PUZZLED.findall(text))
        - 2.0 * len(_COARSE.findall(text))
        - 0.4 * min(3, sum(words(other[:40])[:2] == start for other in recent))
        - 0.05 * max(0, len(triples) - word_budget(brief) * 2 // 3)
        + 8 * min(ON_SUBJECT, meaning.closeness(meaning.of(answered), meaning.of(text)) or 0)
    )
