from contextlib import suppress

import pytest

from feed.actions.signals import send_signal
from runtime.llm import current
from runtime.llm.base import Message, ModelError, Request
from runtime.models import Network
from society.ops.status import why_nobody_writes
from tests.rules import refused
from tests.scripted_model import varied_answer


def call():
    with suppress(ModelError), current.watched(current.network_name()) as model:
        model.complete([Request((Message("user", "Hello"),), 50)])
    return current.status().state


def test_a_throttled_model_is_left_alone_for_as_long_as_it_asks(world, model, time):
    model.answer = lambda body: (429, {"error": {"code": "slow_down"}}, {"Retry-After": "70"})
    assert call() == "busy"
    send_signal(world.alice, "Why?")
    time.advance(69)
    assert not current.status().is_callable
    time.advance(1)
    assert current.status().is_callable


def test_passing_faults_in_a_row_count_as_a_failure_and_one_answer_clears_them(model):
    model.answer = lambda body: (500, {"error": {"message": "Down."}})
    assert [call() for _ in range(current.PATIENCE)] == ["busy"] * (current.PATIENCE - 1) + ["failed"]
    model.answer = varied_answer
    assert (call(), current.status().failures) == ("ready", 0)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [((401, {}), "API key"), ((429, {"error": {"code": "insufficient_quota"}}), "out of credit")],
)
def test_a_lasting_fault_stops_calls_and_signals_and_only_staff_read_its_cause(
    world, model, time, answer, cause
):
    model.answer = lambda body: answer
    assert call() == "failed"
    assert [cause in why_nobody_writes(Network.current(), staff=s) for s in (True, False)] == [True, False]
    with refused("no_model"):
        send_signal(world.alice, "Why?")
    time.advance(current.REST_SECONDS - 1)
    assert not current.status().is_callable
    time.advance(1)
    assert current.status().is_callable


def test_with_no_model_citizens_still_browse_and_a_banner_says_why_nobody_writes(world):
    current.start()
    citizen = world.citizen(introduce=True)
    world.post(world.citizen())
    world.settle()
    assert (citizen.sessions.get().posts_read, citizen.drafts.count()) == (1, 0)
    assert "No language model" in why_nobody_writes(Network.current())


def test_a_retried_model_is_ready_only_after_a_good_answer(world, model, client):
    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    model.answer = lambda body: (401, {})
    call()
    client.post("/admin/status/model")
    assert current.status().state == "failed"
    world.settle()
    assert (current.status().state, len(model.requests)) == ("failed", 2)
    with refused("no_model"):
        send_signal(world.alice, "Why?")
    model.answer = varied_answer
    client.post("/admin/status/model")
    world.settle()
    assert (current.status().state, len(model.requests)) == ("ready", 3)
