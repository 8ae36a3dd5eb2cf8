import json
from io import StringIO

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command

from runtime.llm.base import Completion
from runtime.llm.embedded import EmbeddedModel
from runtime.models import AllowedModel
from runtime.refusals import Refusal
from society.studies.reactions import costing, prompts, running, texts
from tests.rules import every_row
from tests.scripted_model import varied_answer

FILLER = "We have news about your subscription. " * 1300


def judge(body):
    told = json.dumps(body["messages"])
    if "good news or bad news" not in told:
        return varied_answer(body)
    if "You are Mute" in told:
        return "Hmm."
    return f"{'Good' if 'Prices fall' in told else 'Bad, <i>dear</i>'}. {varied_answer(body)}"


def test_the_same_readers_tell_two_long_texts_apart_and_the_world_stays_as_it_is(world, model, tmp_path):
    for name in (*"ABCDEF", "Mute"):
        world.citizen(name)
    AllowedModel.objects.create(name="compatible:scripted", prompt_price=1, completion_price=1)
    files = [tmp_path / "cut.md", tmp_path / "rise.txt"]
    for file, end in zip(files, ("Prices fall.", "Prices rise."), strict=True):
        file.write_text(f"# Café news\n\n{FILLER}{end}", "utf-16")
    model.answer, before, out, said = judge, every_row(), StringIO(), StringIO()
    options = "--hours", "0.2", "--out", tmp_path / "out", "--json"
    call_command("react", *files, *options, stdout=out, stderr=said)
    cut, rise = (results := json.loads(out.getvalue()))["texts"]
    counts = [[each[name] for name in ("readers", "upvotes", "downvotes", "unread")] for each in (cut, rise)]
    assert counts == [[7, 6, 0, 1], [7, 0, 6, 1]] and cut["file"] == str(files[0])
    assert cut["valence_change"] > 0 > rise["valence_change"] and cut["replies"] and rise["objections"]
    assert said.getvalue().startswith("2 texts for 7 readers") and "It went down worse" in said.getvalue()
    assert all(0 < results["spent"][name] <= results["stated"][name] for name in ("tokens", "dollars"))
    page = BeautifulSoup((tmp_path / "out/report.html").read_text(), "html.parser")
    assert "<i>dear</i>" in page.text and "Café news" in page.text
    assert every_row() == before


def test_a_model_that_fails_midway_loses_no_reaction(world, model):
    world.citizen(), world.citizen()
    model.answer = lambda body: "Good. At last." if len(model.requests) < 2 else (401, {})
    (shown,) = running.run(costing.plan([texts.clean("short", "Prices fall.")]))["texts"]
    assert (shown["upvotes"], shown["unread"]) == (1, 1) and "failed after 1" in shown["note"]


def test_what_would_cost_too_much_is_refused_before_any_call(world, model):
    world.citizen()
    with pytest.raises(Refusal, match=r"price of .* is unknown"):
        costing.plan([texts.clean("long", FILLER)], budget=1)
    AllowedModel.objects.create(name="compatible:scripted", prompt_price=100, completion_price=100)
    with pytest.raises(Refusal, match=r"over the budget of \$1.00"):
        costing.plan([texts.clean("long", FILLER)])
    assert costing.plan([texts.clean("long", FILLER)], budget=10).cost["dollars"] > 1


@pytest.mark.parametrize(
    ("data", "code"), [(b" \n", "empty"), (b"%PDF-1.7", "not_text"), ("é".encode() * 50_001, "too_long")]
)
def test_what_is_no_text_is_refused_by_name(data, code):
    with pytest.raises(Refusal, match=r"^draft\.md is") as refused:
        texts.from_bytes("draft.md", data)
    assert refused.value.code == code


def test_an_embedded_model_gets_all_of_a_long_text_in_pieces():
    pieces = prompts.pieces(FILLER, EmbeddedModel("any"))
    assert "".join(pieces) == FILLER and max(map(len, pieces)) <= prompts.ROOM_BYTES


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("**Good**, because it is cheaper.", (1, "It is cheaper.")),
        ("It's bad news - too dear", (-1, "Too dear")),
        ("Good grief, no.", (None, "Good grief, no.")),
        ("Badly put.", (None, "Badly put.")),
    ],
)
def test_a_verdict_is_read_and_never_guessed(text, read):
    assert prompts.verdict(Completion(text, False, 0, 0)) == read
