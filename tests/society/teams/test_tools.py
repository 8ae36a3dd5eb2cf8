import pytest

from citizens.actions.life import change_state
from citizens.actions.seeds import update_seed
from citizens.models import Seed
from moderation.actions import step_up
from moderation.models import ToolCall
from tests.society.tools.scripts import last_prompt, script

SEARCH = [("search-posts", {"query": "tides"})]


@pytest.fixture(autouse=True)
def searcher(world, model, teams, team):
    author = world.citizen()
    world.post(author, "The tides turn at noon in Bergen.")
    change_state(author, "paused", allowed_from=["active"])
    teams.update(team, max_depth=0)
    script(model, SEARCH)
    return update_seed(Seed.objects.get(seed_id="nova"), by=world.alice, allowed_tools=["search-posts"])


def test_a_delegated_task_uses_the_seeds_tools(teams, team, model):
    task = teams.delegate(team, "athena", "nova", "When do the tides turn?")
    assert task.assignments[0].used_tools and "noon in Bergen" in last_prompt(model)
    assert task.calls == len(model.requests) == 3


def test_tools_are_skipped_when_the_bound_cannot_cover_their_rounds(teams, team, model):
    teams.update(team, max_calls=3)
    task = teams.delegate(team, "athena", "nova", "When do the tides turn?")
    assert (task.state, task.calls, ToolCall.objects.count()) == ("answered", 1, 0)


@pytest.mark.parametrize("approved", [True, False])
def test_a_tier_3_call_holds_the_task_until_it_is_approved_or_cancelled(
    world, teams, team, searcher, approved
):
    update_seed(searcher, by=world.alice, step_up={"default_tier": 3})
    task = teams.give_task(team, "When do the tides turn?", to="nova")
    world.settle()
    assert teams.task(task).assignments[0].awaits_approval
    if approved:
        step_up.approve(ToolCall.objects.get(), by=world.alice)
    else:
        teams.cancel(task)
    world.settle()
    outcome = ("answered", "done") if approved else ("cancelled", "expired")
    assert (teams.task(task).state, ToolCall.objects.get().state) == outcome


def test_the_model_and_the_tasks_page_learn_that_a_call_was_denied(
    world, teams, team, searcher, model, client
):
    update_seed(searcher, by=world.alice, step_up={"default_tier": 3})
    teams.give_task(team, "When do the tides turn?", to="nova")
    world.settle()
    step_up.deny(ToolCall.objects.get(), by=world.alice)
    world.settle()
    assert 'search-posts returned: "Nothing: the call was denied' in last_prompt(model)
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    assert "Its call of search-posts gave nothing. Its owner denied it." in client.get(f"/teams/{team}").text


def test_a_refused_call_is_told_but_not_a_slip_that_was_put_right(teams, team, model):
    script(model, [("search-posts", {}), ("launch", {})], SEARCH)
    task = teams.delegate(team, "athena", "nova", "When do the tides turn?")
    assert task.assignments[0].caution == "Its call of launch gave nothing. There is no such tool."
    assert last_prompt(model).count("the call was refused") == 1
