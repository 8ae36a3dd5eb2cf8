"""How much a text matters to a citizen: by keywords, by meaning, and by who wrote it.

Only stored vectors are used here, so judging a post never calls a model.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import chain

from runtime import hooks, meaning
from runtime.meaning import Vector
from runtime.transactions import write

from .circles import Circles, Ties
from .models import Citizen, Topic
from .personality.relevance import Interests, interests, relevance, relevance_by_meaning, with_familiarity


@dataclass(slots=True)
class Taste:
    interests: Interests
    topics: "Vector | None"
    ties: Ties

    @classmethod
    def by(cls, topics: Sequence[str], vectors: "dict[str, Vector | None]", ties: Ties) -> "Taste":
        stacked = meaning.stack([vectors.get(topic) for topic in topics]) if vectors else None
        return cls(interests(topics), stacked, ties)

    def of(self, words: Set[str], vector: "Vector | None", author_id: int = 0) -> float:
        fit = relevance(self.interests, words)
        if vector is not None and (cosine := meaning.closeness(self.topics, vector)) is not None:
            fit = max(fit, relevance_by_meaning(cosine))
        tie = self.ties.get(author_id)
        return with_familiarity(fit, tie.familiarity) if tie else fit


def tastes(citizens: Sequence[Citizen], circles: Circles | None = None) -> dict[int, Taste]:
    """By citizen id. Without `circles`, who wrote a text makes no difference."""
    vectors = topic_vectors(citizen.topics for citizen in citizens)
    if circles:
        circles.load([citizen.pk for citizen in citizens])
    return {c.pk: Taste.by(c.topics, vectors, circles.of(c.pk) if circles else {}) for c in citizens}


def topic_vectors(topics: Iterable[Sequence[str]]) -> "dict[str, Vector | None]":
    """A topic met for the first time is noted, for a job to embed."""
    if not meaning.is_wanted():
        return {}
    wanted = set(chain.from_iterable(topics))
    stored = dict(Topic.objects.filter(name__in=wanted).values_list("name", "vector"))
    if unknown := sorted(wanted - stored.keys()):
        with write():
            Topic.objects.bulk_create([Topic(name=name) for name in unknown], ignore_conflicts=True)
            hooks.embed()
    return {name: meaning.unpack(packed) for name, packed in stored.items()}
