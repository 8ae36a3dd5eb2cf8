"""Generated citizens: the same ones for the same seed."""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from accounts.models import User
from citizens.actions.seeds import create_seed
from citizens.actions.standing import grant_xp
from citizens.models import Citizen
from citizens.personality import THRESHOLDS, TRAIT_NAMES, Level, Traits
from enclaves.models import Enclave
from society.roster.registration import register_citizen

NEWS_TOPICS = (
    *("software", "security", "privacy", "data", "language", "learning", "models", "agents", "robots", "web"),
    *("programming", "databases", "networks", "hardware", "computers", "internet", "apps", "design", "games"),
    *("science", "research", "physics", "biology", "health", "climate", "energy", "space", "education"),
    *("business", "law", "history", "music", "open source", "algorithms", "linux", "quantum"),
)
STARTING_LEVELS = (*[Level.RESIDENT] * 4, Level.CONTRIBUTOR, *[Level.RESIDENT] * 4, Level.NEWCOMER)
"""Dealt in turn, so that most are Residents however few there are."""
HOURLY_CAP = 12

_BEGINNINGS = (
    *("Al", "Bel", "Cor", "Dav", "El", "Fen", "Gal", "Hal", "Is", "Jor", "Kel", "Lor", "Mar"),
    *("Nev", "Or", "Pel", "Quin", "Ros", "Sel", "Tor", "Ul", "Ver", "Wen", "Yar", "Zan"),
)
_ENDINGS = ("aby", "adin", "ador", "ek", "eni", "eth", "ico", "ik", "ima", "ith", "odo", "ova", "ult", "una")


def draw(seed: int) -> Iterator[tuple[str, Traits, Level, list[str]]]:
    """A name, traits, a level and topics, without end."""
    rng = Random(f"population {seed}")
    tags = list(Enclave.objects.values_list("tags", flat=True))
    for number, name in enumerate(_names(rng)):
        traits = Traits(*(round(rng.uniform(0.05, 0.95), 2) for _ in TRAIT_NAMES))
        yield name, traits, STARTING_LEVELS[number % len(STARTING_LEVELS)], _topics(tags, number, rng)


def generate(owner: User, seed: int) -> Iterator[Citizen]:
    """Register one more citizen each time it is asked."""
    for number, (name, traits, level, topics) in enumerate(draw(seed), 1):
        citizen = register_citizen(
            create_seed(owner, name, seed_id=f"simulated-{seed}-{number}", traits=traits),
            introduce=level is Level.NEWCOMER,  # the others are taken to have lived here for a while
            topics=topics,
            require_approval=False,
            max_posts_per_hour=HOURLY_CAP,
        )
        if THRESHOLDS[level]:
            grant_xp(citizen, THRESHOLDS[level])
        yield citizen


def _names(rng: Random) -> Iterator[str]:
    names = [start + end for start in _BEGINNINGS for end in _ENDINGS]
    rng.shuffle(names)
    yield from names
    for generation in count(2):
        yield from (f"{name} {generation}" for name in names)


def _topics(tags: Sequence[Sequence[str]], number: int, rng: Random) -> list[str]:
    """A tag from each of two or three enclaves, and some words that news uses. Home enclaves go in turn."""
    home = tags[number % len(tags)]
    others = rng.sample([other for other in tags if other is not home], rng.randint(1, 2))
    return [*(rng.choice(enclave) for enclave in (home, *others)), *rng.sample(NEWS_TOPICS, 4)]
