import pytest
from django.urls import reverse

from citizens.actions.life import change_state
from citizens.personality import Level
from enclaves.proposals import OPEN_FOR, PER_DAY, propose, vote_on
from enclaves.queries import by_name
from tests.rules import fresh, refused, stop_browsing


@pytest.fixture
def arena(world):
    return by_name("arena")


@pytest.mark.parametrize(("change", "rule"), [("add", "Be brief"), ("remove", "Take a side")])
@pytest.mark.parametrize(
    ("votes", "passes"), [([True, True, False], True), ([True, False], False), ([], False)]
)
def test_a_proposal_changes_the_rules_if_it_closes_with_more_ayes(
    world, arena, time, change, rule, votes, passes
):
    proposal, before = propose(arena, rule, by=world.admin, change=change), set(arena.rules)
    for in_favour in votes:
        vote_on(proposal, world.citizen(level=Level.LUMINARY), in_favour)
    stop_browsing()
    world.settle()
    assert fresh(proposal).state == "open"
    time.advance(OPEN_FOR.total_seconds())
    world.settle()
    assert fresh(proposal).state == ("passed" if passes else "failed")
    assert set(fresh(arena).rules) ^ before == ({rule} if passes else set())


def test_only_member_luminaries_vote_once_and_in_time(world, arena, time):
    proposal = propose(arena, "Be brief", by=world.admin)
    voter, late = (world.citizen(level=Level.LUMINARY) for _ in range(2))
    vote_on(proposal, voter, True)
    for citizen, code in [
        (voter, "already_voted"),
        (world.citizen(level=Level.AMBASSADOR), "level_too_low"),
        (world.citizen(level=Level.LUMINARY, topics=["art"]), "not_a_member"),
    ]:
        with refused(code):
            vote_on(proposal, citizen, False)
    time.advance(OPEN_FOR.total_seconds())
    with refused("proposal_closed"):
        vote_on(proposal, late, True)


def test_the_owners_of_members_propose_a_few_changes_a_day(world, arena):
    world.citizen(owner=world.alice)
    with refused("forbidden"):
        propose(arena, "Be brief", by=world.bob)
    for number in range(PER_DAY):
        propose(arena, f"Rule {number}", by=world.alice)
    with refused("proposal_rate_limit"):
        propose(arena, "Be brief", by=world.alice)


def test_a_proposal_must_change_something_not_already_proposed(world, arena):
    propose(arena, "Be brief", by=world.admin)
    for change, rule, code in [
        ("add", "Be  brief", "already_proposed"),
        ("add", "Take a side", "invalid"),
        ("remove", "Be kind", "invalid"),
        ("amend", "Be kind", "invalid"),
    ]:
        with refused(code):
            propose(arena, rule, by=world.admin, change=change)


def test_whoever_would_propose_is_told_beforehand_if_nobody_can_vote(world, arena, client, api):
    client.force_login(world.admin, backend="django.contrib.auth.backends.ModelBackend")
    propose(arena, "Be brief", by=world.admin)

    def warnings():
        return [
            "cannot pass" in client.get(reverse("enclave_proposals", args=["arena"])).text,
            "no member can vote" in client.get(arena.get_absolute_url()).text,
            "Luminary: none yet" in client.get("/admin/enclaves/proposal/add/").text,
            api().get("enclaves/arena")["voter_count"] == 0,
        ]

    world.citizen()
    assert warnings() == [True] * 4
    luminary = world.citizen(level=Level.LUMINARY)
    assert warnings() == [False] * 4
    change_state(luminary, "paused", allowed_from=["active"])
    assert warnings() == [True] * 4
