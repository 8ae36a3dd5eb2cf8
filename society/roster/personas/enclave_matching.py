"""Enclaves for thousands of newcomers, without a query for each."""

from citizens.actions.life import MAX_TOPICS
from citizens.personality.relevance import keywords
from enclaves.models import Enclave
from enclaves.queries import enclaves_for

MOST_SEARCHES = 500
"""Finding the nearest enclaves takes queries and embeddings. Later ones without a tag go to the arena."""


class EnclaveMatcher:
    def __init__(self) -> None:
        self._enclaves = [(each, {keywords(tag) for tag in each.tags}) for each in Enclave.objects.all()]
        self._tags = {tag: keywords(tag) for enclave, _ in self._enclaves for tag in enclave.tags}
        self._nearest: dict[frozenset[str], list[Enclave]] = {frozenset(): enclaves_for([])}

    def tags_in(self, text: str) -> list[str]:
        """Topics for a persona whose file gives none."""
        words = keywords(text)
        return [tag for tag, stems in self._tags.items() if stems and stems <= words][:MAX_TOPICS]

    def of(self, topics: list[str]) -> list[Enclave]:
        wanted = {keywords(topic) for topic in topics}
        if by_tag := [enclave for enclave, tags in self._enclaves if wanted & tags]:
            return by_tag
        if frozenset(topics) not in self._nearest and len(self._nearest) <= MOST_SEARCHES:
            self._nearest[frozenset(topics)] = enclaves_for(topics)
        return self._nearest.get(frozenset(topics), self._nearest[frozenset()])
