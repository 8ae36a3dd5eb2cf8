"""What a model asks for decides nothing: permissions and tiers are enforced outside it."""

import pytest

from citizens.actions.seeds import update_seed
from moderation import queries
from moderation.actions import step_up
from moderation.actions.oversight import suspend
from moderation.models import ToolCall
from runtime import jobs
from runtime.refusals import Refusal
from society.models import Wish
from society.ops import scheduler
from society.tools import gate, mcp_client, servers
from tests.society.tools.scripts import PAY, WEB, last_prompt, rounds_of, script, signal, use


@pytest.fixture
def banker(world, model, payments):
    return world.citizen("Banker", owner=world.alice, allowed_tools=["bank.pay", "search-posts"])


def refusal_of(action, *arguments, **options):
    with pytest.raises(Refusal) as raised:
        action(*arguments, **options)
    return raised.value.code


def fresh(call):
    return ToolCall.objects.get(pk=call.pk)


def test_a_tool_that_it_may_not_use_achieves_nothing(world, model, payments, web):
    servers.update_server(servers.by_name("bank", world.admin), by=world.admin, default_tier=1)
    citizen = world.citizen(allowed_tools=["search-posts", "read-url"])
    calls = use(world, model, PAY, ("read-url", {"url": web.url}), ("shell", {"run": "true"}))
    assert [(call.tool, call.state, call.code) for call in calls] == [
        ("bank.pay", "refused", "tool_not_allowed"),
        ("read-url", "refused", "capability_missing"),
        ("shell", "refused", "tool_unknown"),
    ]
    assert payments == web.requests == []
    assert [tool["function"]["name"] for tool in rounds_of(model)[0]["tools"]] == ["search-posts"]
    assert citizen.posts.count() == 1
    assert refusal_of(step_up.approve, calls[0], by=world.admin) == "call_not_waiting"


def test_a_tier_3_call_without_approval_achieves_nothing(world, model, time, banker, payments):
    [call] = use(world, model, ("bank__pay", {**PAY[1], "approved": True, "tier": 1}))
    time.advance(299)
    world.settle()
    assert (fresh(call).state, call.tier, banker.posts.count()) == ("waiting", 3, 0)
    time.advance(1)
    assert refusal_of(step_up.approve, call, by=world.alice) == "call_expired"
    world.settle()
    assert (fresh(call).state, payments, banker.posts.count()) == ("expired", [], 1)
    assert len(rounds_of(model)) == 1


def test_an_approved_call_runs_once_with_its_exact_arguments(world, model, banker, payments):
    [call] = use(world, model, PAY)
    assert call.arguments == PAY[1] and queries.awaiting(world.alice) == 1
    assert refusal_of(step_up.approve, call, by=world.bob) == "forbidden"
    for _ in range(2):
        step_up.approve(call, by=world.alice)
        step_up.approve(call, by=world.admin)
        world.settle()
    assert payments == [("Oslo", 5)]
    assert 'bank.pay returned "Paid 5 to Oslo."' in last_prompt(model)
    assert (fresh(call).state, banker.posts.count(), queries.awaiting(world.alice)) == ("done", 1, 0)
    assert refusal_of(step_up.deny, call, by=world.alice) == "call_not_waiting"


def test_an_approval_does_not_cover_asking_again(world, model, banker, payments):
    script(model, [PAY], [PAY, ("bank__pay", {"to": "Lima", "amount": 9})])
    signal(world)
    step_up.approve(ToolCall.objects.get(), by=world.alice)
    world.settle()
    assert [call.code or call.state for call in ToolCall.objects.order_by("id")] == [
        *("done", "repeated", "waiting")
    ]
    assert payments == [("Oslo", 5)]


def test_a_denied_call_stays_denied_and_the_citizen_writes_without_it(world, model, banker, payments):
    [call] = use(world, model, PAY)
    step_up.deny(call, by=world.alice)
    assert refusal_of(step_up.approve, call, by=world.alice) == "call_not_waiting"
    world.settle()
    assert (step_up.deny(call, by=world.alice).state, payments, banker.posts.count()) == ("denied", [], 1)


def test_a_crash_after_the_tool_acted_never_runs_it_again(world, model, banker, payments, monkeypatch):
    [call] = use(world, model, PAY)
    step_up.approve(call, by=world.alice)
    call_tool = mcp_client.call_tool

    def act_then_die(*arguments):
        call_tool(*arguments)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(mcp_client, "call_tool", act_then_die)
        scheduler.run_until_idle()
    jobs.release_leases()
    world.settle()
    assert (fresh(call).code, payments, banker.posts.count()) == ("interrupted", [("Oslo", 5)], 1)


@pytest.mark.parametrize("code", ["tool_not_allowed", "tool_unknown", "seed_stopped"])
def test_permission_is_checked_again_when_the_call_runs(world, model, banker, payments, code):
    [call] = use(world, model, PAY)
    step_up.approve(call, by=world.alice)
    if code == "tool_not_allowed":
        update_seed(banker.seed, by=world.alice, allowed_tools=[])
    elif code == "tool_unknown":
        servers.update_server(servers.by_name("bank", world.admin), by=world.admin, is_active=False)
    else:
        suspend(banker, "Spam.", by=world.admin)
    world.settle()
    assert (fresh(call).code, payments) == (code, [])


def test_a_tier_raised_while_a_call_is_queued_makes_it_wait(world, model, banker, monkeypatch):
    admit = gate.admit

    def admit_then_raise(call):
        admit(call)
        update_seed(banker.seed, by=world.alice, step_up={"default_tier": 3})

    monkeypatch.setattr(gate, "admit", admit_then_raise)
    [call] = use(world, model, ("search-posts", {"query": "tides"}))
    assert (call.state, call.started_at) == ("waiting", None)


def test_a_waiting_call_holds_up_no_other_citizen(world, model, banker):
    [call] = use(world, model, PAY)
    banker.accept_tips = False
    banker.save()
    other = world.citizen()
    signal(world, "And the moon?")
    assert (other.posts.count(), fresh(call).state) == (1, "waiting")


def test_a_signal_that_runs_out_withdraws_its_call(world, model, time, banker, payments):
    update_seed(banker.seed, by=world.alice, step_up={"timeout_seconds": 7200})
    [call] = use(world, model, PAY)
    wish = Wish.objects.get(occasion="signal")
    banker.state = "paused"
    banker.save()
    time.advance(3601)
    world.settle()
    wish.refresh_from_db()
    assert (fresh(call).state, wish.stimulus.signal.state, payments) == ("expired", "refunded", [])


def test_an_owner_can_raise_a_tier_and_not_lower_one(world, model, payments):
    tiers = {"tool_tiers": {"bank.pay": 1, "search-posts": 3}}
    world.citizen(allowed_tools=["bank", "search-posts"], step_up=tiers)
    calls = use(world, model, PAY, ("search-posts", {"query": "x"}), ("bank__echo", {"text": "read-only"}))
    assert [(call.tier, call.state) for call in calls] == [(3, "waiting")] * 3


def test_a_tier_2_call_runs_and_is_then_reviewed(world, model, web):
    world.citizen(owner=world.alice, allowed_tools=["read-url", "recall"], allowed_capabilities=WEB)
    read, recalled = use(world, model, ("read-url", {"url": web.url}), ("recall", {"subject": "tides"}))
    assert list(queries.unreviewed(queries.tool_calls(world.alice))) == [read]
    assert refusal_of(step_up.review, read, by=world.bob) == "forbidden"
    assert refusal_of(step_up.review, recalled, by=world.alice) == "nothing_to_review"
    assert not step_up.review(read, by=world.alice).needs_review


def test_an_owner_is_asked_about_only_so_many_calls(world, model, banker, monkeypatch):
    monkeypatch.setattr(gate, "MOST_WAITING", 2)
    calls = use(world, model, *[("bank__pay", {"to": "Oslo", "amount": n}) for n in range(3)])
    assert [call.code or call.state for call in calls] == ["waiting", "waiting", "too_many_calls"]


def test_invisible_characters_in_arguments_are_spelled_out(world, model, banker):
    [call] = use(world, model, ("bank__pay", {"to": "Malmö\u202e\x00", "amount": 1}))
    assert '"Malmö\\u202e\\u0000"' in call.arguments_shown
    assert call.arguments["to"] == "Malmö\u202e\x00"
