import re

import pytest

from citizens.actions.seeds import create_seed
from tests.api import INVALID, NOT_FOUND
from tests.scripted_model import scripted_model
from tests.society.scripting.test_python_api import ROOT, run_script
from tests.society.teams.cast import scripted

DOCS = (ROOT / "docs" / "teams.md").read_text("utf-8")
SKILL = {"capability_id": "sql", "domain": "databases", "proficiency": 0.9}


def test_the_example_in_the_docs_runs_as_a_plain_script(tmp_path):
    example = re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1]
    with scripted_model(scripted(nova="A page that dims.")) as server:
        settings = {"WUNDERLAND_LLM": "compatible:scripted", "WUNDERLAND_LLM_BASE_URL": server.url}
        printed = run_script(example, tmp_path, **settings)
    assert printed.splitlines() == [
        "analyze user behavior data: Athena, 0.98",
        "brainstorm new feature concepts: Nova, 1.00",
        "Nova: A page that dims.",
        "Athena is at version 2",
    ]
    assert "at night" in server.requests[-1]["messages"][-1]["content"]


def test_a_team_from_start_to_end_by_the_json_api(api, world, model):
    alice, model.answer = api(world.alice), scripted()
    url = f"teams/{alice.create('teams', {'name': 'Ops', 'strategy': 'specialized'})['id']}"
    for name in ("ada", "eve"):
        create_seed(world.alice, name.title(), seed_id=name)
        alice.create(f"{url}/members", {"seed_id": name, "role": "clerk"})
    assert alice.patch(f"{url}/members/eve", {"capabilities": [SKILL]})["capabilities"] == [SKILL]
    assert alice.patch(url, {"max_depth": 0})["max_depth"] == 0
    assert alice.post(f"{url}/best-seed", {"text": "Tune the database"})["best"]["seed_id"] == "eve"
    alice.create(f"{url}/messages", {"sender": "ada", "to": "eve", "topic": "Hi", "data": {"a": None}})
    assert len(alice.create(f"{url}/broadcast", {"topic": "All"})["items"]) == 2
    assert alice.each(f"{url}/messages?to=eve&unread=true", "data") == [None, {"a": None}]
    task = alice.create(f"{url}/tasks", {"text": "Tune the database"})
    world.settle()
    assert alice.get(f"team-tasks/{task['id']}")["answer"] == "So says Eve."
    counts = [alice.queries(route) for route in ("teams", f"{url}/tasks")]
    task = alice.create(f"{url}/tasks", {"text": "Go", "sender": "eve", "to": "ada"})
    assert alice.post(f"team-tasks/{task['id']}/cancel")["state"] == "cancelled"
    alice.create("teams", {"name": "Other"})
    assert [alice.queries(route) for route in ("teams", f"{url}/tasks")] == counts
    assert alice.delete(f"{url}/messages") == {"erased": 3}
    alice.delete(f"{url}/members/ada", status=204)
    alice.delete(url, status=204)
    assert alice.each("teams", "name") == ["Other"]


def test_a_team_does_not_exist_for_other_users(api, world, team, teams, model, client):
    task, bob = teams.give_task(team, "Research"), api(world.bob)
    for route in (f"teams/{team}", f"teams/{team}/tasks", f"teams/{team}/messages", f"team-tasks/{task.id}"):
        bob.get(route, refused=NOT_FOUND)
    bob.post(f"team-tasks/{task.id}/cancel", refused=NOT_FOUND)
    own = bob.create("teams", {"name": "Research"})["id"]
    bob.post(f"teams/{own}/members", {"seed_id": "nova"}, refused=NOT_FOUND)
    api(world.admin).post(f"teams/{own}/members", {"seed_id": "nova"}, refused=(400, "other_owner"))
    client.force_login(world.bob)
    for page in ("", "/members", "/members/nova", "/messages", "/settings"):
        assert client.get(f"/teams/{team}{page}").status_code == 404


def test_bad_input_is_refused_and_changes_nothing(api, world, team):
    alice, url = api(world.alice), f"teams/{team}"
    create_seed(world.alice, "Ada", seed_id="ada")
    before = alice.patch(url, {"max_seeds": 3})
    nested = b"[" * 30 + b"]" * 30
    for method, route, body, refusal in [
        ("POST", "teams", {"name": " research "}, (400, "name_taken")),
        ("PATCH", url, {"strategy": "loudest"}, INVALID),
        ("PATCH", url, {"max_seeds": 2}, INVALID),
        ("PATCH", url, {"max_depth": -1}, INVALID),
        ("PATCH", url, {"max_calls": 10**30}, INVALID),
        ("POST", f"{url}/members", {"seed_id": "ada"}, (409, "team_full")),
        ("POST", f"{url}/members", {"seed_id": "nova"}, (409, "already_member")),
        ("PATCH", f"{url}/members/nova", {"role": "x", "capabilities": [SKILL, SKILL]}, INVALID),
        ("POST", f"{url}/tasks", {"text": " "}, (400, "empty")),
        ("POST", f"{url}/tasks", {"text": "Go", "context": ["x" * 20_000]}, (400, "too_long")),
        ("POST", f"{url}/tasks", b'{"text": "Go", "context": %s}' % nested, INVALID),
        ("POST", f"{url}/tasks", {"text": "Go", "sender": "sol", "to": "sol"}, INVALID),
        ("POST", f"{url}/tasks", {"text": "Go", "to": "ada"}, NOT_FOUND),
        ("POST", f"{url}/tasks", {"text": "Go"}, (503, "no_model")),
        ("POST", f"{url}/messages", {"topic": "Hi", "to": ""}, NOT_FOUND),
    ]:
        alice.call(method, route, body, refused=refusal)
    assert alice.get(url) == before and alice.each(f"{url}/tasks") == []


@pytest.mark.parametrize("model_name", ["team", "teammember", "teammessage", "teamtask", "assignment"])
def test_admin_shows_every_row(client, world, team, teams, model, model_name):
    teams.broadcast(team, None, "Hello")
    teams.give_task(team, "Research")
    client.force_login(world.admin)
    listing = client.get(f"/admin/society/{model_name}/").text
    assert client.get(re.search(rf"/admin/society/{model_name}/\d+/change/", listing)[0]).status_code == 200
