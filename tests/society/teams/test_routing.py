from collections import Counter

import pytest

from citizens.actions.seeds import update_seed
from citizens.models import Seed
from runtime.llm.served import ServedModel
from society import open_network
from tests.inference import asked
from tests.society.teams.cast import scripted

SQL = {"capability_id": "queries", "domain": "databases", "proficiency": 0.6}


def test_the_best_seed_comes_with_its_reasons(teams, team):
    found = teams.find_best_seed(team, "analyze user behavior data")
    assert (found.best.name, found.work, found.best.score) == ("Athena", "analysis", 0.9833)
    assert "“analyze”, “data”" in found.reasons[0] and "0.95 (ideal 0.90)" in found.best.reason
    assert [each.chosen for each in found.candidates] == [True, False, False]
    assert list(teams.tasks(team)) == []


def test_new_traits_change_the_routing(teams, team, world):
    traits = {"conscientiousness": 0.9, "openness": 0.8, "emotionality": 0.3}
    update_seed(Seed.objects.get(seed_id="sol"), by=world.alice, traits=traits)
    assert teams.find_best_seed(team, "research this").best.name == "Sol"


def test_the_most_proficient_specialist_is_chosen(teams, team):
    teams.declare_capabilities(team, "nova", [SQL])
    teams.declare_capabilities(team, "sol", [SQL | {"proficiency": 1}])
    found = teams.find_best_seed(team, "Analyze our database", strategy="specialized")
    assert [(each.name, each.score) for each in found.candidates] == [
        ("Sol", 1),
        ("Nova", 0.6),
        ("Athena", None),
    ]


def test_a_strategy_that_cannot_decide_falls_back_and_says_so(teams, team):
    found = teams.find_best_seed(team, "Brainstorm", strategy="specialized")
    assert (found.strategy, found.best.name) == ("personality_match", "Nova")
    assert "no declared capability" in found.reasons[0]
    assert teams.find_best_seed(team, "Good morning").strategy == "load_balance"
    teams.update(team, personality_routing=False)
    assert teams.find_best_seed(team, "Brainstorm").strategy == "load_balance"


def test_load_is_spread_evenly(teams, team, model):
    given = [teams.give_task(team, "Research this", strategy="load_balance") for _ in range(9)]
    assert set(Counter(task.routing.best.name for task in given).values()) == {3}


def test_the_inactive_the_suspended_and_the_sender_are_passed_over(teams, team, world):
    cipher = world.citizen("Cipher", owner=world.alice)
    teams.add_member(team, cipher.seed)
    cipher.state = "suspended"
    cipher.save()
    teams.update_member(team, "sol", is_active=False)
    found = teams.find_best_seed(team, "Research", sender="athena")
    assert [each.name for each in found.candidates] == ["Nova"]


@pytest.mark.parametrize(
    ("said", "strategy"),
    [
        ("<think>analysis?</think>Creation.", "personality_match"),
        ("Nova!", "load_balance"),
        ((400, {}), "load_balance"),
    ],
)
def test_the_networks_router_names_the_kind_when_no_word_does(teams, team, model, world, said, strategy):
    network = open_network()
    network.models.allow("compatible:router")
    network.configure(router_model="compatible:router")
    teams.update(team, max_depth=0)
    model.answer = scripted(kind=said)
    task = teams.give_task(team, "Schreib ein Gedicht")
    assert (task.state, task.routing) == ("routing", None)
    task = teams.wait(task)
    assert (task.state, task.routing.strategy, task.calls) == ("answered", strategy, 2)
    assert asked(model) == ["router", "scripted"]
    assert strategy == "load_balance" or task.answer == "So says Nova."


def test_a_small_model_is_asked_only_to_answer(teams, team, model, monkeypatch):
    monkeypatch.setattr(ServedModel, "small", property(lambda self: True, lambda self, given: None))
    task = teams.wait(teams.give_task(team, "Good morning"))
    assert (task.state, task.calls, task.routing.strategy) == ("answered", 1, "load_balance")


def test_a_preview_names_the_member_who_then_takes_the_task(teams, team, model, time):
    chosen = []
    for _ in range(8):
        preview = teams.find_best_seed(team, "Good morning", strategy="load_balance")
        time.advance(7)
        task = teams.wait(teams.give_task(team, "Good morning", strategy="load_balance"))
        assert task.routing == preview
        chosen.append(preview.best.name)
    assert len(set(chosen)) > 1


def test_a_preview_names_nobody_where_the_router_will_decide(world, teams, team, model, client):
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    asking = {"text": "Schreib ein Gedicht", "to": "by:personality_match", "preview": ""}
    page = client.post(f"/teams/{team}", asking).text
    assert "The router model will decide" in page and ">chosen<" not in page
    assert [teams.find_best_seed(team, text).provisional for text in (asking["text"], "Research")] == [
        True,
        False,
    ]
    assert not model.requests
