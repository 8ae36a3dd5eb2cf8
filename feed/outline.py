"""What is known of a post besides its text: taken from the text, or in a world without words, drawn."""

from random import Random

from citizens.models import Citizen
from citizens.personality import clamp, opinions
from citizens.personality.relevance import keywords

from .models import Debate, Post, Stimulus
from .tone import Tone

NOTICE = "This world runs without words: a post has an author, topics, a tone and a stance, but no text."


def topics(author: Citizen, about: Post | Debate | Stimulus | None, rng: Random) -> frozenset[str]:
    """Those of what it answers, or else one of its author's."""
    if isinstance(about, Post):
        return frozenset(about.keywords.split())
    if isinstance(about, Debate):
        return keywords(about.claim, *about.tags)
    if about:
        return keywords(about.headline, *about.tags)
    return keywords(rng.choice(author.topics or [""]))


def tone(author: Citizen, stance: float | None, parent: Post | None, rng: Random) -> Tone:
    """Warm when its author is cheerful, agreeable or agrees; disputed when it is none of these."""
    said = parent.stance if parent else None
    agreed = 0.0 if stance is None or said is None else opinions.agreement(stance, said)
    harsh = 1 - author.traits.agreeableness
    sentiment = 0.4 + 0.4 * author.pad.valence - 0.6 * harsh + 0.3 * agreed + rng.gauss(0, 0.3)
    controversy = 0.3 * harsh + 0.3 * max(0.0, -agreed) + rng.gauss(0, 0.1)
    return Tone(round(clamp(sentiment, -1.0), 3), round(clamp(controversy), 3))
