import re

import pytest

from citizens.actions.seeds import create_seed
from citizens.models import Citizen, Seed
from citizens.personality import DEFAULT_TRAITS, PRESETS
from citizens.personality.prompt import guidelines
from society import open_network
from society.models import Binding, ChatTurn, Origin, Team
from society.ops.network_settings import configure
from society.roster.account_deletion import delete_account
from tests.api import INVALID, NOT_FOUND
from tests.rules import stop_browsing
from tests.society.scripting.test_python_api import ROOT, run_script


@pytest.fixture
def alice(client, world):
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    return client


def test_the_example_in_the_docs_runs_as_a_plain_script(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "seeds.md").read_text("utf-8"), re.DOTALL)[1]
    before = PRESETS["ANALYTICAL_RESEARCHER"].extraversion
    assert run_script(example, tmp_path, WUNDERLAND_LLM="none").splitlines() == [
        f"1 {before} -> 2 0.8",
        "@cipher",
    ]


def test_a_name_is_enough_for_a_seed_which_is_private_and_no_citizen(world, api):
    seed = api(world.alice).create("seeds", {"name": "Ada"})
    assert seed["seed_id"].startswith("seed-") and seed["traits"] == DEFAULT_TRAITS._asdict()
    assert seed["security_profile"] == {"input_classifier": True, "output_audit": True}
    assert (seed["personality_enabled"], seed["evolves"], seed["citizen_handle"]) == (True, False, None)
    assert not Citizen.objects.exists() and api(world.bob).each("seeds", "name") == []
    for method, route in (
        ("GET", ""),
        ("GET", "/versions"),
        ("PATCH", ""),
        ("POST", "/register"),
        ("DELETE", ""),
    ):
        api(world.bob).call(method, f"seeds/{seed['seed_id']}{route}", {}, refused=NOT_FOUND)


def test_new_traits_make_a_version_and_regenerate_all_that_is_derived(world, api):
    alice = api(world.alice)
    first = alice.create("seeds", {"name": "Ada", "seed_id": "ada", "prompt": "Mind the tides."})
    assert alice.patch("seeds/ada", {"bio": "Counts."})["version"] == 1
    second = alice.patch("seeds/ada", {"traits": {"extraversion": 0.8, "openness": 0.9}})
    assert (second["version"], second["default_mood"]) == (2, "CREATIVE") and second["derived"] != first[
        "derived"
    ]
    assert second["system_prompt"].count("Mind the tides.") == 1
    [old] = alice.get("seeds/ada/versions")["items"]
    assert all(old[field] == first[field] for field in ("version", "traits", "derived", "default_mood"))


def test_a_refused_seed_leaves_nothing_behind(world, api):
    alice, binding = api(world.alice), {"platform": "discord", "channel_id": ""}
    alice.create("seeds", {"name": "Ada", "seed_id": "ada"})
    alice.create("seeds", {"name": "Eve", "seed_id": "ada"}, refused=(400, "seed_id_taken"))
    alice.create("seeds", {"name": "Eve", "seed_id": "a/b"}, refused=INVALID)
    alice.create("seeds", {"name": "Eve", "step_up": {"default_tier": 4}}, refused=INVALID)
    alice.create("seeds", {"name": "Eve", "channel_bindings": [binding]}, refused=(400, "empty"))
    configure(by=world.admin, max_seeds_per_owner=1)
    alice.create("seeds", {"name": "Eve"}, refused=(409, "too_many_seeds"))
    assert alice.each("seeds", "name") == ["Ada"]


def test_a_seed_is_registered_once_and_can_then_not_be_deleted(world, api):
    alice = api(world.alice)
    for name in ("ada", "eve"):
        alice.create("seeds", {"name": name.title(), "seed_id": name})
    assert alice.create("seeds/ada/register", {"topics": ["art"]})["handle"] == "ada"
    alice.create("seeds/ada/register", {}, refused=(409, "already_registered"))
    alice.delete("seeds/ada", refused=(409, "seed_is_citizen"))
    alice.delete("seeds/eve", status=204)
    assert alice.each("seeds", "citizen_handle") == ["ada"]


@pytest.mark.parametrize("enabled", [True, False])
def test_personality_can_be_left_out_of_the_prompt(world, model, enabled):
    citizen = world.citizen(introduce=True, personality_enabled=enabled)
    stop_browsing()
    world.settle()
    assert (guidelines(citizen.traits)[0] in model.requests[-1]["messages"][0]["content"]) is enabled


def test_a_seed_from_creation_to_citizenship_by_its_pages(world, alice):
    assert "No seeds yet" in alice.get("/seeds").text
    for _ in range(2):
        url = alice.post("/seeds/new", {"name": "Ada", "token": "once", "openness": "0.2"}).url
    assert "<progress" in alice.post(f"{url}/edit", {"name": "Ada", "intent": "preview"}).text
    alice.post(f"{url}/edit", {"name": "Ada", "openness": "0.9"})
    alice.post(url, {"personality_enabled": "on"})
    seed = Seed.objects.get()
    assert (seed.version, seed.openness, seed.security_profile) == (2, 0.9, {"input_classifier": False})
    assert "0.20" in alice.get(url).text and "Not a citizen" in alice.get("/seeds").text
    refused = alice.post(f"{url}/register", {"handle": "not valid", "topics": "art, logic"})
    assert "art, logic" in refused.text and refused["X-Refusal"] == "invalid"
    alice.post(f"{url}/register", {"topics": "art, logic"})
    assert Citizen.objects.get().topics == ["art", "logic"]
    assert alice.get(f"{url}/edit").url == "/citizens/ada/edit"
    assert alice.post(f"{url}/delete")["X-Refusal"] == "seed_is_citizen"


def test_the_pages_keep_what_was_typed_and_hide_other_owners_seeds(world, alice):
    create_seed(world.bob, "Eve", seed_id="eve")
    page = alice.post("/seeds/new", {"name": "Ada", "seed_id": "eve", "bio": "Counts tides."})
    assert "Counts tides." in page.text and page["X-Refusal"] == "seed_id_taken"
    assert {
        alice.post(f"/seeds/eve{part}").status_code for part in ("", "/edit", "/register", "/delete")
    } == {404}


def test_deleting_an_account_erases_its_seeds_teams_bindings_and_chats(world, model):
    network = open_network().as_user("alice")
    seed = network.seeds.create("Ada", channel_bindings=[{"platform": "webchat", "channel_id": "main"}])
    team = network.teams.create("Ops")
    network.teams.add_member(team, seed)
    network.teams.give_task(team, "Analyze the tides")
    network.personas.import_file(b"name,openness\nEve,0.2")
    ChatTurn.objects.create(seed=Seed.objects.get(name="Ada"), person=world.bob, text="Hello")
    world.settle()
    delete_account(world.alice)
    assert not any(model.objects.exists() for model in (Team, Binding, ChatTurn, Origin))
    assert [seed.name for seed in Seed.objects.all()] == ["Former citizen"]
