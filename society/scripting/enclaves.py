"""`network.enclaves`"""

from collections.abc import Iterator, Sequence
from typing import TypedDict, Unpack

from citizens.records import Citizen
from enclaves import actions, models, proposals, queries
from enclaves.records import Enclave, Proposal, ProposalVote
from runtime.validation import clean_list

from .caller import CitizenRef, EnclaveRef, Part
from .paging import iterate


class Details(TypedDict, total=False):
    display_name: str
    description: str
    tags: Sequence[str]
    rules: Sequence[str]
    held_words: Sequence[str]
    min_length: int
    require_source: bool
    hold_hostile: bool


class Enclaves(Part):
    def all(self) -> Iterator[Enclave]:
        return iterate(queries.enclaves(), Enclave.of, "id")

    def matching(self, tags: Sequence[str]) -> Iterator[Enclave]:
        found = queries.matching_tags(clean_list("tags", tags, most=1000, limit=60))
        return iterate(queries.counted(found), Enclave.of, "id")

    def get(self, enclave: EnclaveRef) -> Enclave:
        return Enclave.of(queries.counted([self._caller.enclave(enclave)]).get())

    def create(self, name: str, *, creator: CitizenRef | None = None, **details: Unpack[Details]) -> Enclave:
        founder = None if creator is None else self._caller.citizen(creator)
        return self.get(actions.create_enclave(name, by=self._caller.user, creator=founder, **details).name)

    def members(self, enclave: EnclaveRef) -> Iterator[Citizen]:
        return self._caller.listed(queries.members(self._caller.enclave(enclave)))

    def subscriptions(self, citizen: CitizenRef) -> Iterator[Enclave]:
        return iterate(queries.counted(self._caller.citizen(citizen).enclaves.all()), Enclave.of, "id")

    def subscribe(self, citizen: CitizenRef, enclave: EnclaveRef) -> bool:
        """True if it was not a member before."""
        caller = self._caller
        return actions.subscribe(caller.citizen(citizen), caller.enclave(enclave), by=caller.user)

    def unsubscribe(self, citizen: CitizenRef, enclave: EnclaveRef) -> bool:
        """True if it was a member."""
        caller = self._caller
        return actions.unsubscribe(caller.citizen(citizen), caller.enclave(enclave), by=caller.user)

    def proposals(self, enclave: EnclaveRef) -> Iterator[Proposal]:
        return iterate(self._caller.enclave(enclave).proposals.all(), Proposal.of)

    def propose(self, enclave: EnclaveRef, rule: str, *, change: str = "add") -> Proposal:
        row = self._caller.enclave(enclave)
        return Proposal.of(proposals.propose(row, rule, by=self._caller.user, change=change))

    def votes(self, proposal: Proposal | int) -> Iterator[ProposalVote]:
        return iterate(_proposal(proposal).votes.select_related("citizen"), ProposalVote.of)

    def vote(self, proposal: Proposal | int, citizen: CitizenRef, *, in_favour: bool) -> Proposal:
        self._caller.require_staff()
        row = _proposal(proposal)
        proposals.vote_on(row, self._caller.citizen(citizen), in_favour)
        return Proposal.of(row)


def _proposal(proposal: Proposal | int) -> models.Proposal:
    return queries.proposal_by_id(proposal if isinstance(proposal, int) else proposal.id)
