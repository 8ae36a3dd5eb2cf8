"""A model works only if it gives usable answers."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from django.db import connection

from citizens.inference import health
from citizens.inference.allowing import allow_model, retry_model, try_model
from citizens.inference.availability import Availability
from citizens.inference.calls import why_unanswered
from citizens.models import ModelCall
from feed.actions.signals import send_signal
from moderation.models import Draft
from runtime.llm import current, served
from runtime.llm.base import ModelError
from runtime.models import Network
from runtime.refusals import Refusal
from society.ops.doctor import examine
from society.ops.network_settings import configure
from society.ops.status import why_nobody_writes
from society.writing.rehearsal import rehearse
from tests.inference import OWN, asked, by_model, write
from tests.rules import KEEN, refused, stop_browsing
from tests.scripted_model import chat_completion, varied_answer
from tests.society.writing.test_newsroom import wish_of

SPARE = "compatible:spare"
EMPTY = (200, chat_completion(""))
THROTTLED = ModelError("Slow down.", retry=True)
UNTIL_RESTED = health.MISSES_BEFORE_TRIAL + health.TRIAL_DRAFTS


def newcomers(world, count):
    citizens = [world.citizen(introduce=True) for _ in range(count)]
    stop_browsing()
    world.settle()
    return citizens


def shape(request):
    return [message["role"] for message in request["messages"]], request["max_tokens"], set(request)


@pytest.mark.parametrize(
    ("answer", "cause", "remedy"),
    [
        (EMPTY, "empty", "chat model"),
        ((200, chat_completion(None, finish_reason="length")), "on reasoning", "reasons less"),
        ("<think>Plan it.</think>", "its reasoning", "reasons less"),
        ((200, chat_completion("Proofs", finish_reason="content_filter")), "filter", "choose another"),
        ("As an AI language model, I have no view on that.", "like an assistant", "choose another"),
        ("the the the the the the the the the the the the", "repeated itself", "right template"),
    ],
)
def test_a_model_that_never_gives_a_post_is_rested_and_the_cause_is_named(
    world, model, client, answer, cause, remedy
):
    model.answer = lambda body: answer
    citizens = newcomers(world, 3)
    assert len(model.requests) == UNTIL_RESTED
    assert cause in why_unanswered(ModelCall.objects.earliest("id"), world.alice)
    assert {citizen.wishes.get().state for citizen in citizens} == {"waiting"}
    with refused("no_model"):
        send_signal(world.alice, "Why?")
    public = why_nobody_writes(Network.current())
    assert "not working" in public and remedy not in public
    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    [finding] = [each.detail for each in examine() if each.part == "model" and each.state == "problem"]
    for shown in (
        why_nobody_writes(Network.current(), staff=True),
        client.get("/admin/status").text,
        finding,
    ):
        assert cause in shown and remedy in shown


def test_a_model_that_always_says_the_same_is_rested(world, model):
    model.answer = lambda body: "Proofs age better than the code that they describe."
    newcomers(world, 4)
    assert Draft.objects.count() == 1 and "same as a recent post" in current.status().detail


def test_its_fallback_takes_over_and_it_returns_once_it_writes(world, model, time):
    allow_model(SPARE, by=world.admin)
    configure(by=world.admin, fallback_models=[SPARE])
    model.answer = by_model(scripted=EMPTY)
    assert {citizen.drafts.get().model for citizen in newcomers(world, 4)} == {SPARE}
    assert asked(model).count("scripted") == UNTIL_RESTED
    time.advance(current.REST_SECONDS)
    newcomers(world, 2)
    assert asked(model).count("scripted") == UNTIL_RESTED + 1 + health.TRIAL_DRAFTS
    model.answer = varied_answer
    time.advance(current.REST_SECONDS)
    assert newcomers(world, 1)[0].drafts.get().model == OWN and current.status().state == "ready"


def test_a_model_that_loses_a_third_of_its_drafts_is_never_rested(world, model):
    chance, ada = random.Random(2), world.citizen()
    model.answer = lambda body: "How can I help you?" if chance.random() < 1 / 3 else varied_answer(body)
    for number in range(45):
        rehearse(ada, f"Question {number}", by=world.admin)
        assert current.status().state == "ready" and not current.status().is_on_trial
    assert 0 < ModelCall.objects.filter(purpose="test").count() < 8


@pytest.mark.parametrize("answer", [EMPTY, (400, {}), "I'm sorry, but I cannot assist with that."])
def test_one_text_that_the_model_will_not_touch_does_not_rest_it(world, model, answer):
    model.answer = lambda body: answer if "kilns" in str(body) else varied_answer(body)
    for _ in range(4):
        world.citizen(traits=KEEN)
    stop_browsing()
    send_signal(world.alice, "Tell me about kilns.")
    world.settle()
    assert ModelCall.objects.filter(purpose="test").exists() and current.status().state == "ready"


def test_a_model_that_refuses_the_system_role_gets_its_instructions_from_the_user(world, model, monkeypatch):
    monkeypatch.setattr(served, "without_system_role", set())
    refusal = 400, {"message": "System role not supported"}
    model.answer = lambda body: refusal if "system" in shape(body)[0] else varied_answer(body)
    newcomers(world, 2)
    first, second, _ = (request["messages"] for request in model.requests)
    assert (
        second[0]["content"] == f"{first[0]['content']}\n\n{first[1]['content']}" and second[1:] == first[2:]
    )
    assert [call.outcome for call in ModelCall.objects.order_by("id")] == ["refused", "answered", "answered"]
    assert Draft.objects.count() == 2


def test_a_refusal_of_that_role_in_unknown_words_is_shown(world, model):
    refusal = 400, {"message": "Bad first turn"}
    model.answer = lambda body: refusal if "system" in shape(body)[0] else varied_answer(body)
    newcomers(world, 4)
    assert "Bad first turn" in why_nobody_writes(Network.current(), staff=True)


def test_a_429_that_lasts_shows_staff_the_servers_own_sentence(world, model, time):
    model.answer = lambda body: (429, {"error": {"message": "Your plan ran out on Tuesday."}})
    current.start(ask=True)
    for _ in range(4):
        world.settle()
        time.advance(10)
    assert ["Tuesday" in why_nobody_writes(Network.current(), staff=s) for s in (True, False)] == [
        True,
        False,
    ]


def test_test_retry_and_doctor_send_what_a_draft_does(world, model):
    wish_of(world.citizen())
    stop_browsing()
    world.settle()
    try_model(OWN, by=world.admin)
    retry_model(by=world.admin)
    world.settle()
    list(examine())
    draft, *trials = map(shape, model.requests)
    assert trials == [draft] * 3 and {"system", "assistant"} < set(draft[0])


def test_after_a_restart_a_model_on_a_server_is_ready_only_once_it_has_written(world, model):
    allow_model(SPARE, by=world.admin)
    model.answer = lambda body: EMPTY
    with pytest.raises(Refusal):
        try_model(SPARE, by=world.admin)
    for answer, state in [(model.answer, "failed"), (varied_answer, "ready")]:
        model.answer = answer
        current.start(ask=True)
        assert current.status().state == "preparing"
        world.settle()
        assert (current.status().state, current.status(SPARE).state) == (state, state)


def under_way(count):
    """Calls that have all begun. Each is ended by calling it, with its error if it has one."""

    def begin():
        stack = ExitStack()
        stack.enter_context(current.watched(OWN))

        def end(error=None):
            with suppress(ModelError), stack:
                if error:
                    raise error

        return end

    return [begin() for _ in range(count)]


def test_calls_that_are_throttled_together_count_as_one_fault(model):
    for end in under_way(16):
        end(THROTTLED)
    assert (current.status().state, current.status().failures) == ("busy", 1)


def test_a_server_that_answers_some_of_each_burst_rests_but_never_counts_as_failed(model, time):
    for _ in range(current.PATIENCE + 1):
        throttled, answered = under_way(2)
        throttled(THROTTLED)
        answered()
        assert (current.status().state, current.status().is_callable) == ("busy", False)
        time.advance(10)


def test_an_answer_to_an_earlier_call_does_not_clear_a_fault_and_one_caller_tries_again(model, time):
    failed, answered = under_way(2)
    failed(ModelError("No credit."))
    answered()
    assert current.status().state == "failed"
    time.advance(current.REST_SECONDS)
    assert [current.take_turn(OWN), current.take_turn(OWN)] == [True, False]


@pytest.mark.django_db(transaction=True)
def test_with_sixteen_calls_in_flight_there_is_one_trial_and_at_most_25_calls(world, model):
    Network.objects.update(concurrent_drafts=17)
    ada, together, numbers = world.citizen(), threading.Barrier(16), itertools.count()

    def answer(body):
        if next(numbers) < 16:
            together.wait(30)
        return EMPTY

    def keep_writing():
        while Availability(Network.current()).takes_wishes(ada.seed):
            with suppress(ModelError):
                write(ada)
        connection.close()

    model.answer = answer
    with ThreadPoolExecutor(16) as threads:
        for each in [threads.submit(keep_writing) for _ in range(16)]:
            each.result()
    assert current.status().state == "failed" and len(model.requests) <= 25
    assert ModelCall.objects.filter(purpose="test").count() == health.TRIAL_DRAFTS
