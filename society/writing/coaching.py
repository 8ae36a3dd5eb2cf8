"""What only a model under a billion parameters needs: a word to mention, lent openings, many candidates."""

from collections.abc import Sequence
from random import Random

from runtime.words import clip, stems

from .brief import Brief, VoiceExample, is_english
from .style import Approach
from .subject import interests, key_phrase

CANDIDATES = 4
OPENING_WORDS = 3
REMINDER_LENGTH = 160
"""An owner's text this short is said again beside the task, where a small model heeds it."""

_DIRECTIONS = {
    Approach.OBJECT: "Tell {} why that is wrong.",
    Approach.ASK: "Ask {} one practical question.",
    Approach.AGREE: "Agree with {}, and give a real example.",
    Approach.ADD: "Tell {} something they overlooked.",
}
_GREETINGS = ("I'm {}.", "{} here.", "Call me {}.", "The name is {}.")
_PURPOSES = ("I came here to", "I spend my days", "My plan is to", "I'm the one who", "Expect me to")
_APPROACH_OPENINGS = {
    Approach.OBJECT: ("I doubt", "The trouble with", "I don't buy", "No,", "I disagree."),
    Approach.ASK: ("I wonder", "But how", "What happens when"),
    Approach.ADD: ("I like how", "The best part", "I bet"),
}
# A musing answers nothing, so its first words must name its subject or nobody knows what it is about.
_MUSING_OPENINGS = {
    Approach.OBJECT: (
        "The trouble with {} is",
        "Nobody admits that {}",
        "The myth about {} is",
        "What ruins {} is",
    ),
    Approach.ASK: ("What if {}", "Why does {}", "I wonder whether {}", "Who decided that {}"),
    Approach.ADD: (
        "The best thing about {} is",
        "In ten years, {}",
        "What {} needs is",
        "The secret of {} is",
    ),
}


def directions(brief: Brief, approach: Approach) -> list[str]:
    introduction = brief.occasion == "introduction"
    objecting = approach is Approach.OBJECT and brief.occasion == "reply"
    who = clip(brief.thread[-1].author, 60) if brief.thread else "them"
    direction = (
        _DIRECTIONS[approach].format(who) if objecting or not (reminder(brief) or introduction) else ""
    )
    return [direction, reminder(brief), mention(interests(brief, 1) if introduction else key_phrase(brief))]


def reminder(brief: Brief) -> str:
    return brief.owner_prompt if len(brief.owner_prompt.encode(errors="replace")) <= REMINDER_LENGTH else ""


def mention(word: str) -> str:
    """A small model drifts off its subject unless it is given a word of it to use."""
    return word and f"Mention: {word}"


def openings(brief: Brief, unseen: Sequence[VoiceExample], approach: Approach, rng: Random) -> list[str]:
    """One for each candidate. Given the start of an example that it can see, a model copies the rest."""
    approach = Approach.ADD if approach is Approach.AGREE else approach
    shuffled = rng.sample(unseen, k=len(unseen))
    lenders = sorted(shuffled, key=lambda each: each.reply != (brief.occasion == "reply"))[: CANDIDATES - 1]
    lent = [opening_of(example) for example in lenders]
    if not is_english(brief.language):  # an English first word would decide the language
        return lent + [""] * (CANDIDATES - len(lent))
    if brief.occasion == "musing":
        topic = clip(brief.title.replace("-", " ").replace('"', ""), 30) or interests(brief, 1)
        return _musing_openings(approach, topic, lenders, rng)
    stock = rng.sample(_APPROACH_OPENINGS[approach], k=len(_APPROACH_OPENINGS[approach]))
    stock.insert(approach is Approach.OBJECT and brief.occasion == "reply", "")
    chosen = [*dict.fromkeys(lent + stock)][:CANDIDATES]
    if brief.occasion == "introduction":
        greeting = rng.choice(_GREETINGS).format(clip(brief.name, 60))
        return [
            f"{greeting} {each}".strip() for each in (chosen[0], *rng.sample(_PURPOSES, k=CANDIDATES - 1))
        ]
    return chosen


def _musing_openings(
    approach: Approach, topic: str, examples: Sequence[VoiceExample], rng: Random
) -> list[str]:
    """Led in, where an example has one, by a phrase of the citizen's own such as "Trust me,"."""
    leads = [opening for opening in map(opening_of, examples) if opening.endswith((",", ":"))]
    frames = [frame.format(topic) for frame in rng.sample(_MUSING_OPENINGS[approach], k=4)]
    led = [
        f"{lead} {f if f.startswith('I ') else f[0].lower() + f[1:]}"
        for lead, f in zip(leads, frames, strict=False)
    ]
    return led + frames[len(led) :]


def opening_of(example: VoiceExample) -> str:
    """An example's first words, stopping before they name its subject. Never the whole example."""
    subject = stems(example.cue)
    kept: list[str] = []
    for word in example.text.split()[:-1][: OPENING_WORDS if subject else 2]:
        if stems(word) & subject or len(word) > 20:
            break
        kept.append(word)
        if word[-1] in ".!?:":
            break
    # "Poor dear," can start any sentence, and "Poor dear, that" cannot.
    pauses = [count for count, word in enumerate(kept, 1) if word[-1] in ",.!?:"]
    return " ".join(kept[: max(pauses, default=len(kept))])
