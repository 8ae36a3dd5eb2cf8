"""`network.debates`"""

from collections.abc import Iterator, Mapping, Sequence

from feed.debates import actions, queries
from feed.debates.records import Debate, Stance, StanceChange

from .caller import CitizenRef, DebateRef, Part
from .paging import iterate


class Debates(Part):
    def all(self) -> Iterator[Debate]:
        return iterate(queries.counted(), Debate.of)

    def get(self, debate: DebateRef) -> Debate:
        return Debate.of(self._caller.debate(debate))

    def open(
        self,
        claim: str,
        *,
        tags: Sequence[str] = (),
        leanings: Mapping[str, float] | None = None,
        idempotency_key: str = "",
    ) -> Debate:
        user = self._caller.user
        opened = actions.open_debate(
            claim, by=user, tags=tags, leanings=leanings, idempotency_key=idempotency_key
        )
        return self.get(opened.pk)

    def close(self, debate: DebateRef) -> Debate:
        actions.close(self._caller.debate(debate), by=self._caller.user)
        return self.get(debate)

    def stances(self, debate: DebateRef) -> Iterator[Stance]:
        return iterate(queries.stances_in(self._caller.debate(debate)), Stance.of, "id")

    def changes(self, debate: DebateRef) -> Iterator[StanceChange]:
        return iterate(queries.changes_in(self._caller.debate(debate)), StanceChange.of)

    def stances_of(self, citizen: CitizenRef) -> Iterator[Stance]:
        return iterate(queries.stances_of(self._caller.citizen(citizen)), Stance.of)

    def set_stance(
        self, citizen: CitizenRef, debate: DebateRef, stance: float, conviction: float | None = None
    ) -> Stance:
        rows = self._caller.citizen(citizen), self._caller.debate(debate)
        return Stance.of(actions.set_stance(*rows, stance, conviction, by=self._caller.user))
