import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from citizens.actions.seeds import update_seed
from citizens.models import Citizen, Seed
from runtime.refusals import Refusal
from society import open_network
from society.models import Upload
from tests.api import NOT_FOUND

TEAM = b"name,topics,openness,examples\nAda,logic,0.9,Proofs age well.\nEve,art,0.2,Paint dries.\n"
IN_DOUBT = b"name,openness\nAda,6\nEve,7\n"


@pytest.fixture
def personas(world):
    return open_network().as_user("alice").personas


def command(path, *options):
    out = StringIO()
    call_command(
        "import_personas", str(path), "--owner", "admin", "--json", *options, stdout=out, stderr=StringIO()
    )
    return json.loads(out.getvalue())


def test_every_sample_imports_once_and_its_citizens_live(world, model, samples):
    folder = samples / "personas"
    for name, facts in json.loads((folder / "expected.json").read_bytes()).items():
        first = command(folder / name)
        assert (len(first["personas"]), first["personas"][0]["name"]) == (facts["count"], facts["first_name"])
        assert command(folder / name)["new"] == 0
    world.settle()
    assert not Citizen.objects.filter(enclaves=None).exists()
    assert Citizen.objects.get(seed__name="Bob").drafts.get().state == "pending"


def test_the_command_has_a_dry_run_and_names_the_option_for_a_doubtful_scale(world, tmp_path):
    (path := tmp_path / "team.csv").write_bytes(IN_DOUBT)
    with pytest.raises(CommandError, match="--scale"):
        command(path)
    assert command(path, "--dry-run", "--scale", "1-7")["personas"][1]["traits"]["openness"] == 1
    assert not Seed.objects.exists()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TEAM + b"N" * 61 + b",art,0.5,", "Row 4, name"),
        (
            b'[{"seedId": "a", "name": "A"}, {"name": "B", "seedId": "b", "channelBindings": [{}]}]',
            "Persona 2, channelB",
        ),
        (b"name\nA\nB\nC\nD\nE\nF", "at most 5 citizens"),
    ],
)
def test_an_import_is_all_or_nothing_and_its_preview_refuses_the_same(personas, data, cause):
    for attempt in (personas.preview, personas.import_file):
        with pytest.raises(Refusal, match=cause):
            attempt(data)
    assert not Seed.objects.exists()


def test_the_same_people_saved_another_way_are_no_twins_and_keep_their_owners_changes(world, personas):
    ada = personas.import_file(TEAM).personas[0]
    assert "openness" not in ada.estimated and len(ada.estimated) == 5
    seed = update_seed(
        Seed.objects.get(name="Ada"), by=world.alice, name="Ada II", traits={"emotionality": 0.01}
    )
    again = personas.import_file(b"Name;Openness\r\nEVE;0,2\r\nada;0,9\r\nKit;0,5")
    assert (again.new, again.existing, Seed.objects.count()) == (1, 2, 3)
    assert len(personas.origin(seed).estimated) == 4 and seed.examples[0]["text"] == "Proofs age well."
    assert open_network().personas.import_file(TEAM).new == 2


@pytest.mark.parametrize("is_citizen", [True, False])
def test_an_export_imports_back_the_same(world, model, is_citizen):
    network = open_network()
    seed = network.seeds.create(
        "Zoë",
        "Counts\ntides.",
        preset="CREATIVE_THINKER",
        traits={"openness": 1 / 3},
        personality_enabled=False,
        evolves=True,
        prompt="Be brief.",
        language="German",
        examples=["One.", {"cue": "Two?", "text": "Three.", "reply": True}],
        security_profile={"input_classifier": False},
        inference_hierarchy={"auditor": "compatible:scripted"},
        step_up={"default_tier": 2, "tool_tiers": {"read-url": 3}, "timeout_seconds": 60},
        allowed_tools=["read-url"],
        allowed_capabilities=["capability:web_access"],
        channel_bindings=[{"platform": "slack", "channel_id": "C01", "is_active": False}],
    )
    if is_citizen:
        network.seeds.register(seed, topics=["tides, mostly"], cadence="0 9 * * *", accept_tips=False)
    exported, theirs = network.personas.export(seed), network.as_user("bob").personas
    copy = theirs.import_file(json.dumps(exported).encode()).personas[0]
    again = theirs.export(copy) | {"seedId": seed.seed_id}
    if is_citizen:
        again["citizen"]["handle"] = exported["citizen"]["handle"]
    assert again == exported
    assert network.personas.import_file(json.dumps(exported).encode()).new == 0


def test_the_json_api_previews_imports_and_exports(world, api):
    alice = api(world.alice)
    assert alice.post("personas/preview", TEAM)["new"] == 2 and not Seed.objects.exists()
    alice.post("personas/import", IN_DOUBT, refused=(400, "unknown_scale"))
    made = alice.post("personas/import?scale=0-10&citizens=false", IN_DOUBT)["personas"][0]
    route = f"seeds/{made['seed_id']}"
    assert alice.get(f"{route}/export")["hexacoTraits"]["openness"] == 0.6 and made["handle"] is None
    assert alice.get(f"{route}/origin")["format"] == "table"
    api(world.bob).get(f"{route}/export", refused=NOT_FOUND)


def test_an_upload_is_previewed_asked_about_and_imported_once(world, client):
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    assert "it is empty" in client.post("/seeds/import", {"file": SimpleUploadedFile("a.csv", b"")}).text
    preview = client.post("/seeds/import", {"file": SimpleUploadedFile("<i>.csv", IN_DOUBT)}).url
    assert client.get(preview)["X-Refusal"] == "unknown_scale"
    assert "Import 2 personas" in client.post(preview, {"scale": "1-7", "again": "1"}).text
    assert not Seed.objects.exists()
    for _ in range(2):
        client.post(preview, {"scale": "1-7"})
    assert Citizen.objects.count() == 2 and not Upload.objects.exclude(personas="").exists()
    url = Seed.objects.get(name="Ada").get_absolute_url()
    assert "Estimated" in client.get(url).text and client.get(f"{url}/export").json()["name"] == "Ada"
    client.force_login(world.bob, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get(preview).status_code == 404


def card(description):
    return json.dumps({"name": "Mira", "description": description, "first_mes": "Hello."}).encode()


def config(**citizen):
    return json.dumps({"seedId": "ada", "name": "Ada", "citizen": citizen}).encode()


@pytest.fixture
def upload(world, client):
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    return lambda data: client.post("/seeds/import", {"file": SimpleUploadedFile("a.json", data)}).url


def test_a_seed_alone_keeps_its_handle_and_settings_for_when_it_is_registered(world, personas, client):
    file = config(handle="countess", topics=["art", "logic"], cadence="6h", requireApproval=False)
    assert personas.import_file(file, citizens=False).personas[0].topics == ["art", "logic"]
    client.force_login(world.admin, backend="django.contrib.auth.backends.ModelBackend")
    assert 'value="art, logic"' in client.get("/seeds/ada").text
    assert 'value="countess"' in client.get(f"/admin/citizens/citizen/add/?seed={Seed.objects.get().pk}").text
    open_network().seeds.register("ada")
    made = Citizen.objects.values_list("handle", "topics", "cadence", "require_approval").get()
    assert made == ("countess", ["art", "logic"], "6h", True)


def test_what_a_seed_alone_cannot_keep_stops_neither_its_import_nor_its_registration(world, personas):
    [seed] = personas.import_file(config(handle="taken", cadence="soon"), citizens=False).personas
    assert "not kept" in seed.notes[0]
    world.citizen(handle="taken")
    assert open_network().seeds.register("ada").handle == "ada"


@pytest.mark.parametrize(("make", "in_file", "required"), [("", False, True), ("free", True, False)])
def test_the_persons_choice_of_approval_beats_the_files(client, upload, make, in_file, required):
    client.post(upload(config(requireApproval=in_file)), {"make": make})
    assert Citizen.objects.get().require_approval is required


@pytest.mark.parametrize(("options", "required"), [((), False), (("--approval",), True)])
def test_the_file_decides_approval_only_if_nobody_else_does(world, tmp_path, options, required):
    (path := tmp_path / "ada.json").write_bytes(config(requireApproval=False))
    assert bool(command(path, *options)["personas"][0]["notes"]) is not required
    assert Citizen.objects.get().require_approval is required


def test_a_different_card_of_a_known_name_is_offered_as_a_second_seed_once(personas, client, upload):
    pilot, baker = card("A harbour pilot."), card("A night baker.")
    personas.import_file(pilot)
    assert "second seed" not in client.get(upload(pilot)).text
    assert personas.import_file(baker).new == 0
    preview = upload(baker)
    assert "second seed" in client.get(preview).text
    client.post(preview, {"namesakes": "on"})
    assert sorted(Seed.objects.values_list("bio", flat=True)) == ["A harbour pilot.", "A night baker."]
    assert [personas.import_file(each, namesakes=True).new for each in (pilot, baker)] == [0, 0]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("\x1b[32mAda\x1b[0m\xa0Quill\x7f", "Ada Quill"),
        ("\u202eAda\u200b\nQuill\x9b", "Ada Quill"),
        ("Ada 👩\u200d🔬", "Ada 👩\u200d🔬"),
        ("علی\u200cرضا", "علی\u200cرضا"),
        *((blank, None) for blank in ("\u200b", "\u3164 \u2800", "\u200d\ufe0f", "\x1b[0m")),
    ],
)
def test_a_name_is_cleaned_or_refused(personas, written, name):
    data = json.dumps({"name": written}).encode()
    if name:
        assert personas.preview(data).personas[0].name == name
    else:
        with pytest.raises(Refusal, match=r"The persona, name: .*(empty|visible)"):
            personas.preview(data)
