"""`doctor`, and the other ways to test a model."""

import json
import logging
from contextlib import suppress
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from citizens.inference.allowing import allow_model
from citizens.models import ModelCall
from feed.actions.news import add_source
from feed.models import Source
from runtime.llm import current
from runtime.models import AllowedModel
from society.ops.network_settings import configure
from tests.inference import OWN, asked, by_model
from tests.loopback import serve
from tests.rules import every_row
from tests.society.web.staff.test_admin import Console, text, url

KEY = "key-7f3a9c-never-shown"


@pytest.fixture
def console(world, client):
    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    return Console(client)


def doctor():
    out = StringIO()
    with suppress(CommandError):
        call_command("doctor", "--json", stdout=out, stderr=StringIO())
    return json.loads(out.getvalue())


def findings(part):
    return [(each["state"], each["detail"]) for each in doctor()["checks"] if each["part"] == part]


def press_test(console, name=OWN):
    button = {"model": name}
    return text(console.client.post("/admin/status/test", button, follow=True))


def test_doctor_calls_each_allowed_model_once_on_the_record(world, model):
    allow_model("compatible:big", by=world.admin)
    assert doctor()["ok"] and asked(model) == ["scripted", "big"]
    assert [call.purpose for call in ModelCall.objects.all()] == ["test", "test"]


def test_doctor_fails_with_the_cause_and_leaves_the_servers_status_alone(world, model):
    model.answer, out = by_model(scripted=(401, {})), StringIO()
    with pytest.raises(CommandError, match="1 problem found"):
        call_command("doctor", stdout=out)
    assert "set WUNDERLAND_LLM_API_KEY" in out.getvalue() and current.status().state == "ready"


@pytest.mark.parametrize(
    ("name", "state", "cause"),
    [
        ("none", "note", "No language model"),
        ("openai", "problem", "set OPENAI_API_KEY"),
        ("gpt-4", "problem", "names no model"),
        ("embedded:nobody/nothing", "note", "not downloaded"),
    ],
)
def test_doctor_explains_the_setting(world, settings, name, state, cause):
    settings.WUNDERLAND_LLM = name
    assert [(found, cause in detail) for found, detail in findings("model")] == [(state, True)]


def test_doctor_says_why_embedded_is_the_model_that_it_is(world, settings, toy):
    settings.WUNDERLAND_LLM = "embedded"
    [(_, why)] = findings("model choice")
    assert "model, since there is" in why and "WUNDERLAND_LLM=embedded:" in why


def test_doctor_keeps_to_the_budget(world, model):
    configure(by=world.admin, daily_token_limit=0)
    assert "daily budget" in findings("model")[0][1] and not model.requests


def test_doctor_asks_each_source(world, settings):
    Source.objects.update(is_active=False)
    feed = "<rss version='2.0'><channel><item><title>Kilns</title></item></channel></rss>"
    with serve({"/feed": feed}) as server:
        for path in ("feed", "gone"):
            add_source(path, f"{server.url}/{path}", by=world.admin)
        settings.WUNDERLAND_NEWS = True
        assert [state for state, _ in findings("sources")] == ["ok", "problem"]


def test_the_test_button_reports_a_fault_and_clears_it_once_cured(model, console):
    model.answer = by_model(scripted=(402, {}))
    assert "out of credit" in press_test(console) and current.status().state == "failed"
    model.answer = by_model(scripted="Hello again.")
    assert "answered: Hello again." in press_test(console) and current.status().state == "ready"
    press_test(console, "compatible:not-allowed")
    assert asked(model) == ["scripted", "scripted"]


def test_a_model_is_allowed_priced_tested_and_removed_in_admin(model, console):
    add = url(AllowedModel, "add/")
    assert "set OPENAI_API_KEY" in str(console.submit(add, name="openai:gpt-4.1-mini"))
    assert not console.submit(add, name="Compatible: big")
    row = AllowedModel.objects.get(name="compatible:big")
    assert "both prices" in str(console.edit(row, prompt_price="0.1"))
    assert not console.edit(row, prompt_price="0.1", completion_price="0.4")
    assert "compatible:big answered" in console.do("test", row)
    assert ModelCall.objects.get().nanodollars > 0
    console.do("disallow", row)
    assert not AllowedModel.objects.exists()


def test_the_api_allows_and_tests_models_and_keeps_faults_for_staff(world, model, api):
    admin, big = api(world.admin), {"name": "compatible:big"}
    allowed = admin.post("models/allow", big | {"prompt_price": 0.1, "completion_price": 0.4})
    assert (float(allowed["prompt_price"]), float(allowed["completion_price"])) == (0.1, 0.4)
    model.answer = by_model(big=(402, {}))
    assert "out of credit" in admin.post("models/test", big, refused=(503, "model_failed"))["message"]
    assert api(world.alice).each("models", "state") == ["ready", "failed"]
    assert api(world.alice).each("models", "detail") == [None, None]
    assert [each["name"] for each in admin.post("models/disallow", big)["items"]] == [OWN]


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_key_that_the_server_quotes_is_never_shown_stored_or_logged(
    model, console, settings, caplog, status
):
    caplog.set_level(logging.DEBUG)
    settings.WUNDERLAND_LLM_API_KEY = KEY
    model.answer = lambda body: (status, {"error": {"message": f"Trouble with {KEY}"}})
    seen = [press_test(console), console.read(url(ModelCall)), console.read("/costs"), doctor(), every_row()]
    assert model.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in f"{seen} {caplog.text}"
