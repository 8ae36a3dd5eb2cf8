"""How much a text matters to a citizen: by keywords, by meaning, and by who wrote it.

Only stored vectors are used here, so judging a post never calls a model.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from runtime import hooks, meaning
from runtime.meaning import Vector

from .circles import Circles, Ties
from .models import Citizen, Topic
from .personality.relevance import Interests, interests, relevance, relevance_by_meaning, with_familiarity


@dataclass(slots=True)
class Taste:
    interests: Interests
    topics: "Vector | None"
    ties: Ties

    def of(self, words: Set[str], vector: "Vector | None", author_id: int = 0) -> float:
        fit = relevance(self.interests, words)
        if vector is not None and (cosine := meaning.closeness(self.topics, vector)) is not None:
            fit = max(fit, relevance_by_meaning(cosine))
        tie = self.ties.get(author_id)
        return with_familiarity(fit, tie.familiarity) if tie else fit


def tastes(citizens: Sequence[Citizen], circles: Circles | None = None) -> dict[int, Taste]:
    """By citizen id. Without `circles`, who wrote a text makes no difference."""
    vectors = _topic_vectors(topic for citizen in citizens for topic in citizen.topics)
    if circles:
        circles.load([citizen.pk for citizen in citizens])
    return {
        citizen.pk: Taste(
            interests(citizen.topics),
            meaning.stack([vectors.get(topic) for topic in citizen.topics]) if vectors else None,
            circles.of(citizen.pk) if circles else {},
        )
        for citizen in citizens
    }


def _topic_vectors(topics: Iterable[str]) -> "dict[str, Vector | None]":
    """A topic met for the first time is noted, for a job to embed."""
    if not meaning.is_wanted():
        return {}
    wanted = set(topics)
    stored = dict(Topic.objects.filter(name__in=wanted).values_list("name", "vector"))
    if unknown := sorted(wanted - stored.keys()):
        Topic.objects.bulk_create([Topic(name=name) for name in unknown], ignore_conflicts=True)
        hooks.embed()
    return {name: meaning.unpack(packed) for name, packed in stored.items()}
