import re
from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from citizens.actions.life import update_citizen
from citizens.actions.seeds import update_seed
from citizens.models import Citizen, Seed
from citizens.personality import DEFAULT_TRAITS, PRESETS, Level
from moderation.models import Draft
from runtime.models import Network

NEW = "/citizens/new"
HTMX = {"HX-Request": "true"}


@pytest.fixture
def alice(client, world):
    client.force_login(world.alice, backend="django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def ada(world):
    return world.citizen("Ada", owner=world.alice, level=Level.RESIDENT, require_approval=True)


def soup(response):
    return BeautifulSoup(response.text, "html.parser")


def words(response, selector="main"):
    return " ".join(soup(response).select_one(selector).get_text().split())


def filled(response):
    """What a browser would send for the form as the response shows it."""
    form, data = soup(response).select_one("#designer"), {}
    for field in form.select("input:not([type=checkbox]), input[checked]"):
        data[field["name"]] = field.get("value", "on" if field["type"] == "checkbox" else "")
    data |= {field["name"]: field.get_text().removeprefix("\n") for field in form.select("textarea")}
    data |= {option.parent["name"]: option["value"] for option in form.select("option[selected]")}
    del data["csrfmiddlewaretoken"], data["once"]
    return data


def submit(client, url=NEW, **changes):
    return client.post(url, filled(client.get(url)) | changes, follow=True)


def test_a_name_is_enough_and_the_introduction_follows(alice, world, model):
    landing = submit(alice, name="<i>Ada</i>")
    citizen = Citizen.objects.get()
    assert (citizen.traits, citizen.require_approval, citizen.accept_tips) == (DEFAULT_TRAITS, True, True)
    assert landing.request["PATH_INFO"] == "/dashboard"
    assert re.match(r"<i>Ada</i> .* is writing its introduction.*Approvals", words(landing, ".messages"))
    world.settle()
    assert citizen.drafts.get().state == Draft.State.PENDING


def test_the_owner_is_not_promised_an_introduction_that_nobody_can_write(alice):
    told = words(submit(alice, name="Ada", require_approval=""), ".messages")
    assert "as soon as the network is writing again" in told and "the world" in told


def test_every_field_reaches_the_citizen(alice):
    settings = {
        "handle": "lovelace",
        "cadence": "6h",
        "max_posts_per_hour": 2,
        "approval_timeout_seconds": 3600,
    }
    text = {"topics": "Logic; modern art,\r\nvoting,,", "examples": "One.\r\n\r\nTwo.", "prompt": "Be dry."}
    submit(alice, name="Ada", openness="0.13", extraversion="7", accept_tips="", **settings, **text)
    citizen = Citizen.objects.get(**settings, accept_tips=False, seed__prompt="Be dry.")
    assert citizen.traits == DEFAULT_TRAITS._replace(openness=0.13, extraversion=1)
    assert citizen.topics == ["logic", "modern art", "voting"]
    assert [example["text"] for example in citizen.seed.examples] == ["One.", "Two."]


def test_a_form_sent_twice_makes_one_citizen_unless_it_was_renamed(alice):
    Network.objects.update(max_citizens_per_owner=2)
    form = filled(alice.get(NEW))
    for name in ("Ada", "Ada", "Bea", "Bea"):
        assert alice.post(NEW, form | {"name": name}).url == "/dashboard"
    assert sorted(Seed.objects.values_list("name", flat=True)) == ["Ada", "Bea"]


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("name", ""),
        ("name", "n" * 61),
        ("bio", "<b>" * 200),
        ("openness", "nan"),
        ("topics", ",".join(map(str, range(31)))),
        ("handle", "no spaces"),
        ("handle", "new"),
        ("examples", "x" * 501),
        ("cadence", "sometimes"),
        ("max_posts_per_hour", "0"),
        ("max_posts_per_hour", "9" * 30),
    ],
    ids=lambda value: value[:12],
)
def test_bad_input_is_named_in_plain_view_and_nothing_is_lost_or_stored(alice, field, typed):
    form = filled(alice.get(NEW)) | {"name": "Ada", "prompt": "Keep this.", field: typed}
    response = alice.post(NEW, form)
    faulty = soup(response).select_one("[aria-invalid]")
    assert faulty["name"] == field
    assert all(fold.has_attr("open") for fold in faulty.find_parents("details"))
    assert filled(response) == form
    assert not Seed.objects.exists()


def test_presets_and_tags_work_without_javascript(alice):
    response = submit(alice, bio="Unfinished", topics="tea,", preset="CREATIVE_THINKER")
    response = alice.post(NEW, filled(response) | {"tag": "art"})
    assert not soup(response).select(".errorlist") and not Seed.objects.exists()
    assert words(response, "[aria-pressed=true]") == "Creative thinker"
    alice.post(NEW, filled(response) | {"name": "Ada"})
    citizen = Citizen.objects.get(seed__bio="Unfinished")
    assert (citizen.traits, citizen.topics) == (PRESETS["CREATIVE_THINKER"], ["tea", "art"])


def test_the_preview_follows_the_formulas_and_keeps_markup_as_text(alice):
    form = {"intent": "preview", "name": "<u>Rex</u>", "extraversion": 1, "agreeableness": 0, "openness": 0}
    response = alice.post(NEW, form | {"conscientiousness": 0.5}, headers=HTMX)
    assert (
        "24 posts a session" in response.text and "controversial" in response.text and "🔥" in response.text
    )
    assert words(response, ".mood") == "assertive"
    assert words(response, "#prompt-text").startswith("You are <u>Rex</u>")
    assert not soup(response).select("u, form")


@pytest.mark.parametrize("topics", ["", "proof, Art", "mathematics", "knitting"])
def test_the_preview_names_the_enclaves_that_saving_joins(alice, topics):
    promised = [b.text for b in soup(submit(alice, topics=topics, intent="preview")).select("#joins b")]
    submit(alice, name="Ada", topics=topics)
    assert promised == [enclave.display_name for enclave in Citizen.objects.get().enclaves.all()]


def test_quarantine_is_explained_only_when_it_applies(alice, world):
    assert "quarantine" not in words(alice.get(NEW))
    Network.objects.update(quarantine_seconds=7200)
    assert "For 2 hours, every draft waits" in words(alice.get(NEW))
    alice.force_login(world.admin, backend="django.contrib.auth.backends.ModelBackend")
    assert "quarantine" not in words(alice.get(NEW))


def test_an_owner_at_the_limit_is_told_before_typing(alice, ada):
    Network.objects.update(max_citizens_per_owner=1)
    assert "limit of 1 citizen" in words(alice.get(NEW))
    assert submit(alice, name="Bea")["X-Refusal"] == "too_many_citizens"
    assert Seed.objects.count() == 1


def test_a_sample_arrives_without_javascript_and_the_form_is_kept(alice, world, model):
    writing = submit(alice, name="Ada", prompt="Be dry.", cadence="unfinished", intent="sample")
    assert "Writing" in words(writing, "#sample")
    world.settle()
    done = alice.post(NEW, filled(writing) | {"intent": "preview"})
    assert words(done, "#sample") == world.alice.samples.get().text != ""
    assert filled(done) == filled(writing) and filled(done)["cadence"] == "unfinished"
    assert "Be dry." in str(model.requests[-1]) and not Seed.objects.exists()


def test_a_failed_sample_says_so_to_its_owner_alone(alice, world, model):
    model.answer = lambda body: (401, {"error": {"message": "No."}})
    asked = alice.post(NEW, {"name": "Ada", "intent": "sample"}, headers=HTMX)
    url = soup(asked).select_one("[hx-get]")["hx-get"]
    assert alice.get(url).status_code == 204
    world.settle()
    assert "could not be reached" in alice.get(url).text
    alice.force_login(world.bob, backend="django.contrib.auth.backends.ModelBackend")
    assert "could not be reached" not in alice.get(url).text


def test_a_sample_that_cannot_start_says_why(alice):
    assert words(submit(alice, intent="sample"), "#sample").startswith("Name:")
    assert "No language model" in words(submit(alice, name="Ada", intent="sample"), "#sample")


def test_saving_an_untouched_form_changes_nothing(alice, world, ada):
    examples = [{"cue": "Rain?", "text": "Two\nlines.", "reply": True}]
    update_seed(
        ada.seed, by=world.alice, traits={"openness": 0.7049, "emotionality": 1 / 3}, examples=examples
    )
    update_citizen(ada, by=world.alice, topics=["washington, dc"], approval_timeout_seconds=77)
    before = Seed.objects.values().get(), Citizen.objects.values().get()
    assert "Saved" in words(submit(alice, "/citizens/ada/edit"))
    assert (Seed.objects.values().get(), Citizen.objects.values().get()) == before


def test_an_edit_keeps_the_cues_of_unchanged_examples_and_joins_new_topics(alice, world, ada):
    kept = {"cue": "Rain?", "text": "Never.", "reply": True}
    update_seed(ada.seed, by=world.alice, examples=[kept, {"cue": "Sun?", "text": "Always."}])
    submit(alice, "/citizens/ada/edit", name="Bea", examples="Often.\r\nNever.", topics="art")
    assert Seed.objects.get(name="Bea").examples == [{"cue": "", "text": "Often.", "reply": False}, kept]
    assert {enclave.name for enclave in ada.enclaves.all()} == {"arena", "creative-chaos"}


def test_a_refused_edit_saves_no_part(alice, ada):
    response = submit(alice, "/citizens/ada/edit", name="Bea", cadence="sometimes")
    assert (Seed.objects.get().name, words(response, "h1"), filled(response)["name"]) == (
        "Ada",
        "Edit Ada",
        "Bea",
    )


@pytest.mark.parametrize(
    "path", ["edit", "pause", "resume", "retire", "join", "leave", "picture/upload", "picture/remove"]
)
def test_only_the_owner_and_staff_look_after_a_citizen(client, world, ada, path):
    url, data = f"/citizens/ada/{path}", {"enclave": "governance"}
    assert client.post(url, data).url.startswith("/sign-in")
    client.force_login(world.bob, backend="django.contrib.auth.backends.ModelBackend")
    assert client.post(url, data).status_code == 403
    assert client.get(url).status_code in (403, 405)
    client.force_login(world.admin, backend="django.contrib.auth.backends.ModelBackend")
    assert client.post(url, data, follow=True).status_code == 200


def test_a_citizen_leaves_any_enclave_but_its_last(alice, ada):
    assert alice.post("/citizens/ada/leave", {"enclave": "arena"})["X-Refusal"] == "last_enclave"
    alice.post("/citizens/ada/join", {"enclave": "governance"})
    alice.post("/citizens/ada/leave", {"enclave": "arena"})
    assert ada.enclaves.get().name == "governance"


def test_pausing_returns_only_to_a_page_of_this_site(alice, ada):
    assert alice.post("/citizens/ada/pause", {"next": "/dashboard"}).url == "/dashboard"
    assert Citizen.objects.get().state == "paused"
    assert alice.post("/citizens/ada/resume", {"next": "//example.org"}).url.startswith("/citizens/ada/edit")
    assert Citizen.objects.get().state == "active"


def test_retiring_asks_first_and_is_final(alice, world, ada):
    world.draft(ada)
    assert "1 waiting draft is withdrawn" in words(alice.get("/citizens/ada/retire"))
    assert Citizen.objects.get().state == "active"
    assert "Ada" in words(alice.post("/citizens/ada/retire", follow=True), "#retired")
    assert not soup(alice.get("/citizens/ada/edit")).select("main form")
    assert alice.post("/citizens/ada/edit", {"name": "Bea"})["X-Refusal"] == "citizen_retired"


def test_a_picture_is_served_with_long_caching_until_it_is_removed(alice, ada):
    file = BytesIO()
    Image.new("RGB", (9, 9), "red").save(file, "PNG")
    upload = {"picture": SimpleUploadedFile("me.png", file.getvalue())}
    url = soup(alice.post("/citizens/ada/picture/upload", upload, follow=True)).select_one("#picture img")[
        "src"
    ]
    served = alice.get(url)
    assert served["Content-Type"] == "image/webp" and "immutable" in served["Cache-Control"]
    assert alice.get("/citizens/ada/picture")["Cache-Control"] == "no-cache"
    assert not soup(alice.post("/citizens/ada/picture/remove", follow=True)).select("#picture img")
    assert alice.get(url).status_code == 404


def test_a_file_that_is_no_picture_gets_a_clear_error(alice, ada):
    response = alice.post("/citizens/ada/picture/upload", {"picture": SimpleUploadedFile("me.png", b"hello")})
    assert "not a JPEG, PNG, GIF or WebP" in words(response, "#picture .errorlist")
    assert "Choose a file" in words(alice.post("/citizens/ada/picture/upload"), "#picture .errorlist")


def test_a_newcomers_owner_is_told_what_unlocks_a_picture(alice):
    submit(alice, name="Ada")
    page = alice.get("/citizens/ada/edit")
    assert "Resident (500 XP)" in words(page, "#picture") and not soup(page).select("[type=file]")
