import json

import pytest

from citizens.inference.allowing import allow_model
from citizens.models import ModelCall
from enclaves.actions import MAX_RULES
from enclaves.models import Enclave
from moderation.auditing import NO_VERDICT, flags_in
from society.ops.network_settings import configure
from tests.inference import asked, by_model
from tests.replies import received
from tests.rules import stop_browsing

JUDGE = "compatible:judge"


def audited(world, model, verdict, **price):
    allow_model(JUDGE, by=world.admin, **price)
    configure(by=world.admin, auditor_model=JUDGE)
    model.answer = by_model(judge=verdict)
    citizen = world.citizen(owner=world.alice, introduce=True)
    stop_browsing()
    world.settle()
    return citizen.drafts.get()


def test_a_passed_draft_is_published_and_its_owner_is_charged_for_both_calls(world, model):
    draft = audited(world, model, "PASS")
    assert draft.post and json.loads(model.requests[1]["messages"][1]["content"])["post"] == draft.text
    calls = ModelCall.objects.filter(owner=world.alice, citizen=draft.citizen).order_by("id")
    assert [call.purpose for call in calls] == ["writing", "audit"]


@pytest.mark.parametrize(
    ("verdict", "flag"),
    [("HOLD: spam", "held it: spam."), ("Looks fine to me", NO_VERDICT), ((500, {}), NO_VERDICT)],
)
def test_anything_but_a_pass_waits_for_the_owner(world, model, verdict, flag):
    draft = audited(world, model, verdict)
    assert draft.state == "pending" and flag in " ".join(draft.flags)


def test_an_auditor_that_the_budget_cannot_cover_is_not_called_and_the_draft_is_held(world, model):
    draft = audited(world, model, "PASS", prompt_price=900, completion_price=900)
    assert (draft.state, asked(model)) == ("pending", ["scripted"]) and "budget" in draft.flags[0]


@pytest.mark.parametrize("text", ["PASS", "pass.", "**PASS**", "[THINK]Hold on.[/THINK]\nPASS"])
def test_a_pass_as_models_write_it(text):
    assert flags_in(received(text)) == []
    assert flags_in(received(text, "length")) == [NO_VERDICT]


@pytest.mark.parametrize("text", ["", "PASS or HOLD", "I cannot PASS this", "Passable", "<think>PASS"])
def test_a_mention_of_passing_is_no_verdict(text):
    assert flags_in(received(text)) == [NO_VERDICT]


def test_the_auditor_is_shown_every_rule(world, model):
    rules = [f"Rule {number}" for number in range(MAX_RULES)]
    Enclave.objects.update(rules=rules)
    audited(world, model, "PASS")
    assert json.loads(model.requests[1]["messages"][1]["content"])["rules"] == rules
