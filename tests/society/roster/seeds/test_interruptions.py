"""Chats, team tasks and tool rounds through restarts, outages, pauses and departures."""

import pytest

from accounts.models import User
from citizens.models import Seed
from moderation.models import Draft, ToolCall
from runtime.llm import current
from society import open_network
from society.roster.account_deletion import delete_account
from tests.rules import refused
from tests.scripted_model import varied_answer
from tests.society.tools.scripts import script, use

SEARCH = ("search-posts", {"query": "tides"})


@pytest.fixture
def network(world, model):
    network = open_network().as_user("alice")
    webchat = {"platform": "webchat", "channel_id": "main"}
    network.seeds.create("Ada", seed_id="ada", channel_bindings=[webchat], allowed_tools=["search-posts"])
    return network


@pytest.fixture
def team(network):
    team = network.teams.create("Ops")
    network.teams.add_member(team, "ada")
    return team


def pass_time(world, time, seconds):
    for _ in range(seconds // 30):
        world.settle()
        time.advance(30)
    world.settle()


def states(network, task):
    return next(network.bindings.conversation("ada")).state, network.teams.task(task).state


@pytest.mark.parametrize("trouble", ["restart", "outage", "pause"])
def test_waiting_work_outlasts_passing_trouble(world, time, model, network, team, trouble):
    network.bindings.say("ada", "What of the tides?")
    task = network.teams.give_task(team, "Analyze the tides")
    if trouble == "restart":
        current.start()
    else:
        model.answer = lambda body: (503, {})
        open_network().configure(paused=trouble == "pause")
        pass_time(world, time, 60)
        assert states(network, task) == ("waiting", "working")
        assert bool(model.requests) == (trouble == "outage")
        model.answer = varied_answer
        open_network().resume()
    pass_time(world, time, 120)
    assert states(network, task) == ("answered", "answered")


def test_a_pause_refuses_new_chats_and_tasks(network, team):
    open_network().pause()
    with refused("network_paused"):
        network.bindings.say("ada", "Hello")
    with refused("network_paused"):
        network.teams.give_task(team, "Analyze the tides")


def test_a_deactivated_owners_chat_is_closed(network, client):
    User.objects.filter(username="alice").update(is_active=False)
    assert client.get("/chat/ada").status_code == 404


def test_a_removed_members_waiting_call_is_withdrawn_and_its_task_ends(world, model, network, team):
    network.seeds.update("ada", step_up={"default_tier": 3})
    script(model, [SEARCH])
    task = network.teams.give_task(team, "Analyze the tides")
    world.settle()
    network.teams.remove_member(team, "ada")
    world.settle()
    assert (ToolCall.objects.get().state, network.teams.task(task).state) == ("expired", "failed")


def test_a_deleted_account_leaves_neither_its_seed_id_nor_its_words_in_others_tool_calls(world, model):
    gone = world.citizen("Gone", owner=world.alice, accept_tips=False)
    world.post(gone, "The tides turn at noon in Bergen.")
    world.citizen(owner=world.bob, allowed_tools=["search-posts"])
    assert "at noon in Bergen" in use(world, model, SEARCH)[0].result
    seed_id = gone.seed.seed_id
    delete_account(world.alice)
    assert "at noon in Bergen" not in repr([*ToolCall.objects.values(), *Draft.objects.values()])
    assert not Seed.objects.filter(seed_id=seed_id).exists()
