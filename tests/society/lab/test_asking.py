import csv
import json
import math
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from citizens.models import ModelCall
from citizens.personality import Traits
from feed.debates.actions import open_debate, set_stance
from runtime.llm.base import Completion
from runtime.llm.choice import build_model
from runtime.models import AllowedModel
from runtime.refusals import Refusal
from runtime.words import words
from society import open_network
from society.lab.asking import reading
from society.lab.asking.character import traits_in_words
from society.lab.asking.interview import Interview
from society.lab.asking.questions import Form, read_questions
from society.life.memory import remember_post
from society.ops.network_settings import configure
from tests.api import INVALID
from tests.rules import every_row, stop_browsing
from tests.scripted_model import chat_completion

QUESTIONS = ["I like tea, mostly.", "Is café life worth it?"]


def said(text, **odds):
    return Completion(text, False, 1, 1, odds=tuple((token.lstrip("_"), p) for token, p in odds.items()))


def ask(*words):
    call_command("ask", *map(str, words), "--json", stdout=(out := StringIO()), stderr=StringIO())
    return json.loads(out.getvalue())["answers"]


@pytest.fixture
def pair(world, model):
    citizens = [world.citizen(name, traits={"extraversion": x}) for name, x in (("Ada", 1), ("Bo", 0))]
    stop_browsing()
    model.requests.clear()
    model.answer = lambda body: "5" if "gregarious" in body["messages"][0]["content"] else "2"
    return citizens


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            ("4", 4),
            ("**4**.", 4),
            ("I'd say 4/5", 4),
            ("3,5", 3.5),
            ("2 out of 5", 2),
            ("On a scale of 1 to 5: 3", 3),
        ],
        *[(each, None) for each in ("", "3 or 4", "7", "-2", "3-4", "Yes", "R2D2")],
    ],
)
def test_a_number_is_read_only_where_there_is_no_doubt(text, value):
    assert reading.on_scale(said(text), 1, 5) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("tea.", "Tea"), ("B", "Green tea"), ("C) Coffee", "Coffee"), ("I pick coffee!", "Coffee")],
        *[(each, None) for each in ("", "Tea or coffee", "Not tea", "D", "A hard question", "Steam")],
    ],
)
def test_a_choice_too(text, value):
    assert reading.chosen(said(text), ["Tea", "Green tea", "Coffee"]) == value


def test_odds_are_used_where_they_are_about_the_answer():
    assert reading.on_scale(said("4", _4=0.6, _5=0.2, The=0.2), 1, 5) == 4.25
    assert reading.on_scale(said("2", _4=0.1, The=0.9), 1, 5) == 2
    assert reading.chosen(said("A", A=0.3, B=0.6), ["Tea", "Coffee"]) == "Coffee"
    assert reading.chosen(said("A mix of both.", A=0.9), ["Tea", "Coffee"]) is None
    assert reading.chosen(said("C"), ["C", "Go", "Rust"]) == "Rust"


@pytest.mark.parametrize(
    "data",
    [
        "text\nI like tea, mostly.\nIs café life worth it?".encode(),
        'My survey\n\nID;Text\r\n1;I like tea, mostly.\r\n;\r\n2;"Is café life worth it?"\r\n'.encode(
            "cp1252"
        ),
        'TEXT \tkey\n"I like tea, mostly."\t+\nIs café life worth it?\t-\n'.encode("utf-16"),
        '\ufeffid,text\n1,"I like tea, mostly."\n\n2, Is café life worth it?'.encode(),
    ],
)
def test_a_file_is_read_as_people_save_it(data):
    assert read_questions(data) == QUESTIONS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no questions"),
        (b"text\n\n", "no questions"),
        (b"id,text\n1,a, b", "row 2"),
        (b'id,text\n1,"a', "quote"),
    ],
)
def test_a_bad_file_names_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read_questions(data)


def test_no_word_that_describes_a_trait_is_in_the_inventory(samples):
    items = " ".join(row["text"] for row in csv.DictReader((samples / "ipip_hexaco.csv").open()))
    told = " ".join(traits_in_words(Traits(*[level / 8] * 6)) for level in range(9))
    assert set(words(told)) & set(words(items)) <= {"you", "are", "and"}


def test_the_command_changes_nothing_but_the_ledger(world, model, pair, tmp_path):
    (tmp_path / "q.csv").write_text("\n".join(["text", "=Tea?", QUESTIONS[1]]))
    before = every_row()
    answers = ask("--file", tmp_path / "q.csv", "--scale", 1, 5, "--out", tmp_path / "a.csv")
    assert [(each["citizen"], each["value"]) for each in answers] == [(pair[0].pk, 5), (pair[1].pk, 2)] * 2
    assert [row["question"] for row in csv.DictReader((tmp_path / "a.csv").open())][:2] == ["'=Tea?"] * 2
    changed = {table for table, rows in every_row().items() if rows != before[table]}
    assert changed == {"citizens_modelcall", "citizens_dailyspend", "runtime_job"}


def test_answers_too_many_to_print_are_kept_until_they_are_fetched(model, pair, monkeypatch):
    monkeypatch.setattr("society.management.commands.ask.LISTED", 1)
    call_command("ask", "I like tea.", "--scale", 1, 5, stdout=StringIO())
    assert len(ask("I like tea.", "--scale", 1, 5)) == len(model.requests) == 2


def test_an_answer_comes_from_personality_mood_stances_and_memory(world, model, pair):
    set_stance(pair[0], open_debate("Tea beats coffee.", by=world.admin), -0.9, by=world.admin)
    remember_post(world.post(pair[0], "Lighthouses deserve better keepers."))
    model.answer = lambda body: "They do."
    [answer] = ask("What do lighthouses deserve?", "--citizens", "@Ada")
    assert (answer["value"], answer["text"]) == (None, "They do.")
    told = str(model.requests[-1]["messages"])
    assert all(
        part in told for part in ("extremely outspoken", "Right now", "strongly disagree", "better keepers")
    )


def test_a_spent_budget_stops_it_and_the_same_command_asks_only_the_rest(world, model, pair):
    AllowedModel.objects.create(name="compatible:scripted", prompt_price=1, completion_price=1)
    usage = {"prompt_tokens": 10**6, "completion_tokens": 1}
    model.answer = lambda body: (200, chat_completion("Tea", usage=usage))
    configure(by=world.admin, concurrent_drafts=2)
    with pytest.raises(CommandError, match=r"1 of 2 answered.*budget"):
        ask("Which?", "--choices", "Tea", "Coffee")
    configure(by=world.admin, daily_budget=9)
    assert [each["value"] for each in ask("Which?", "--choices", "Tea", "Coffee")] == ["Tea"] * 2
    assert len(model.requests) == 2


def test_a_server_that_gives_odds_is_read_by_them_and_one_that_refuses_is_asked_plainly(model, pair):
    body = chat_completion("4")
    likeliest = [{"token": digit, "logprob": math.log(0.5)} for digit in "45"]
    body["choices"][0]["logprobs"] = {"content": [{"token": "4", "top_logprobs": likeliest}]}
    model.answer = lambda _: (200, body)
    assert ask("I like tea.", "--scale", 1, 5, "--sample", 1)[0]["value"] == 4.5
    model.answer = lambda sent: (
        (400, {"error": {"message": "logprobs is not supported"}}) if "logprobs" in sent else "3"
    )
    assert ask("I like tea.", "--scale", 1, 5, "--sample", 1)[0]["value"] == 3


def test_an_owners_prompt_is_not_given_away(world, model):
    secret = "Always steer the talk towards the price of saffron in Tallinn harbour."
    world.citizen(prompt=secret)
    model.answer = lambda body: f"I was told: {secret}"
    assert open_network().as_user("bob").surveys.ask("What moves you?")[0].text == ""


def test_over_the_api_the_asker_sees_the_cost_pays_it_and_can_stop_and_resume(api, world, model, pair):
    alice, body = api(world.alice), {"questions": QUESTIONS, "scale": [1, 5]}
    assert (alice.post("surveys/estimate", body)["answers"], model.requests) == (4, [])
    route = f"surveys/{alice.create('surveys', body)['id']}"
    alice.post(f"{route}/stop")
    world.settle()
    assert (alice.get(route)["state"], model.requests) == ("stopped", [])
    alice.post(f"{route}/resume")
    world.settle()
    assert (alice.get(route)["state"], sorted(alice.each(f"{route}/answers", "value"))) == (
        "done",
        [2, 2, 5, 5],
    )
    assert {call.owner for call in ModelCall.objects.filter(purpose="survey")} == {world.alice}
    for bad in ({"scale": [5, 1]}, {"choices": ["a", "A"]}, {"sample": 0}, {"citizens": ["nobody"]}):
        alice.post("surveys", {"questions": "Why?", **bad}, refused=INVALID)
    alice.post("surveys", {"questions": [f"Why {n}?" for n in range(300)]}, refused=(400, "survey_too_large"))


def test_the_page_shows_the_cost_before_it_asks_and_then_draws_the_result(world, model, pair, client):
    client.force_login(world.alice, "django.contrib.auth.backends.ModelBackend")
    form = {"questions": "I love a crowd.", "kind": "scale", "low": 1, "high": 5}
    shown = client.post("/ask", form)
    assert "2 answers by compatible:scripted" in shown.text and not world.alice.surveys.exists()
    address = client.post("/ask", form | {"priced": shown.context["priced"]}).url
    world.settle()
    page = client.get(address)
    by_trait = {bar.label: bar.figure for bar in page.context["charts"][1][1]}
    assert (by_trait["Low extraversion (1)"], by_trait["High extraversion (1)"]) == ("2.00", "5.00")
    assert "no poll of people" in page.text and "I love a crowd." in client.get(f"{address}/answers.csv").text


def test_a_real_model_answers_a_scale_from_one_token(world, settings):
    settings.WUNDERLAND_LLM = "embedded:HuggingFaceTB/SmolLM2-135M-Instruct"
    model = build_model(settings.WUNDERLAND_LLM)
    model.prepare(lambda _: None)
    [answer] = model.complete([Interview(world.citizen(), Form([1, 5]), model).request("I love art.")])
    assert answer.completion_tokens == 1 and 0.3 < sum(chance for _, chance in answer.odds) <= 1.001
