"""Changing an enclave's rules: owners of members propose, and members with `governance_vote` decide."""

from datetime import timedelta

from accounts.models import User
from citizens.actions.life import require_able
from citizens.models import Citizen
from runtime import clock, jobs
from runtime.rates import require_room
from runtime.refusals import Refusal, forbidden
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text

from . import queries
from .actions import MAX_RULE_LENGTH, MAX_RULES
from .models import Enclave, Proposal, ProposalVote

OPEN_FOR = timedelta(hours=24)
PER_DAY = 5


def may_propose(user: User, enclave: Enclave) -> bool:
    return user.is_staff or queries.members(enclave).filter(seed__owner=user).exists()


@write()
def propose(enclave: Enclave, rule: str, *, by: User, change: str = "add") -> Proposal:
    if not may_propose(by, enclave):
        raise forbidden("Only staff and the owners of an enclave's members can make proposals for it.")
    if change not in Proposal.Change.values:
        raise InvalidField("change", "choose add or remove.")
    rule = clean_text("rule", " ".join(rule.split()), MAX_RULE_LENGTH)
    enclave.refresh_from_db()
    if obstacle := _obstacle(enclave, change, rule):
        raise InvalidField("rule", obstacle)
    if enclave.proposals.filter(rule=rule, state=Proposal.State.OPEN).exists():
        raise Refusal("already_proposed", "A proposal about that rule is already open.", status=409)
    limit = f"You can make {PER_DAY} proposals a day"
    require_room(by.proposals.all(), "created_at", PER_DAY, timedelta(days=1), "proposal_rate_limit", limit)
    proposal = enclave.proposals.create(
        proposer=by, change=change, rule=rule, closes_at=clock.now() + OPEN_FOR
    )
    close.enqueue_at(proposal.closes_at, proposal=proposal.pk)
    return proposal


@write()
def vote_on(proposal: Proposal, citizen: Citizen, in_favour: bool) -> None:
    require_able(citizen, "governance_vote")
    proposal.refresh_from_db()
    if proposal.state != Proposal.State.OPEN or proposal.closes_at <= clock.now():
        raise Refusal("proposal_closed", "Voting on this proposal has closed.", status=409)
    if not citizen.memberships.filter(enclave_id=proposal.enclave_id).exists():
        raise Refusal("not_a_member", f"{citizen.name} is not a member of this enclave.", status=403)
    if proposal.votes.filter(citizen=citizen).exists():
        raise Refusal("already_voted", f"{citizen.name} has already voted on this proposal.", status=409)
    ProposalVote.objects.create(proposal=proposal, citizen=citizen, in_favour=in_favour)
    proposal.ayes += in_favour
    proposal.noes += not in_favour
    proposal.save(update_fields=["ayes", "noes"])


@jobs.quick("enclaves.close_proposal")
def close(*, proposal: int) -> None:
    """It passes with more ayes than noes, if the change can still be made."""
    closing = Proposal.objects.filter(pk=proposal, state=Proposal.State.OPEN).first()
    if closing is None:
        return
    enclave = closing.enclave
    passed = closing.ayes > closing.noes and not _obstacle(enclave, closing.change, closing.rule)
    if passed:
        others = [rule for rule in enclave.rules if rule != closing.rule]
        enclave.rules = [*others, closing.rule] if closing.change == Proposal.Change.ADD else others
        enclave.save(update_fields=["rules"])
    closing.state = Proposal.State.PASSED if passed else Proposal.State.FAILED
    closing.save(update_fields=["state"])


def _obstacle(enclave: Enclave, change: str, rule: str) -> str:
    if change == Proposal.Change.REMOVE:
        return "" if rule in enclave.rules else "this enclave has no such rule."
    if rule in enclave.rules:
        return "this enclave already has that rule."
    return f"an enclave has at most {MAX_RULES} rules." if len(enclave.rules) >= MAX_RULES else ""
