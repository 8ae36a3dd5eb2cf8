import threading
from concurrent.futures import Future, ThreadPoolExecutor
from time import sleep

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from citizens.inference import places
from citizens.inference.allowing import allow_model
from feed.actions.signals import send_signal
from feed.models import Post
from moderation.models import Draft
from runtime import jobs
from runtime.crew import Crew
from runtime.llm import batch, current, urgency
from runtime.llm.urgency import Urgency
from runtime.models import Job, Network
from runtime.rounds import Rounds
from runtime.transactions import write
from society.life import wishes
from society.models import Wish
from society.ops import scheduler
from society.ops.network_settings import configure
from society.writing import lineup, newsroom
from tests.rules import KEEN, fresh, stop_browsing
from tests.scripted_model import but_for_trials, varied_answer
from tests.server import eventually
from tests.society.writing.test_newsroom import news, wish_of


def crowd(world, count, **settings):
    """Each has a wish, the first the strongest."""
    configure(by=world.admin, **{"drafts_per_minute": 100, **settings})
    made = [wish_of(world.citizen(traits=KEEN), relevance=1 - n / 20) for n in range(count)]
    stop_browsing()
    return made


def under_way():
    """Once everything but the models' jobs has run."""
    scheduler.tick()
    while jobs.run_next("default"):
        pass
    return list(Wish.objects.filter(state="writing").order_by("id").values_list("occasion", flat=True))


def overlapping():
    scheduler.tick()
    with Rounds() as rounds:
        while rounds.step():
            pass


def test_the_last_place_is_kept_for_a_signal_which_goes_to_a_citizen_that_is_free(world, model):
    first, *_ = crowd(world, 4, concurrent_drafts=3)
    wish_of(first.citizen, "news", stimulus=news())
    assert len(under_way()) == 2
    for text in ("What makes a debate fair?", "Who should open a debate?"):
        send_signal(world.alice, text)
    assert under_way().count("signal") == 1
    assert Wish.objects.filter(state="writing").values("citizen").distinct().count() == 3


def test_each_model_has_places_of_its_own(world, model, monkeypatch):
    allow_model("compatible:other", by=world.admin)
    monkeypatch.setattr(lineup, "FIRST_PAGE", 1)
    *_, last = crowd(world, 3, concurrent_drafts=2)
    last.citizen.seed.inference_hierarchy = {"primary": "compatible:other"}
    last.citizen.seed.save()
    assert (len(under_way()), fresh(last).state) == (2, "writing")


@pytest.mark.parametrize("limit", [{"drafts_per_minute": 2}, {"daily_token_limit": 35_000}])
def test_no_more_are_started_than_the_allowance_and_the_budget_bear(world, model, limit):
    crowd(world, 3, concurrent_drafts=16, **limit)
    assert len(under_way()) == 2


def test_calls_overlap_and_are_filed_in_the_order_in_which_they_began(world, model):
    made, together = crowd(world, 3), threading.Barrier(3, timeout=30)

    def first_is_slowest(body):
        together.wait()
        sleep(0.2 * (made[0].citizen.name in str(body)))
        return varied_answer(body)

    model.answer = first_is_slowest
    overlapping()
    assert [draft.wish for draft in Draft.objects.order_by("id")] == made


@pytest.mark.django_db(transaction=True)
def test_the_crew_answers_a_signal_while_every_other_call_hangs(world, model):
    crowd(world, 3, concurrent_drafts=3)
    hang, workers = threading.Event(), Crew("model")
    model.answer = lambda body: ("debate fair" in str(body) or hang.wait(60)) and varied_answer(body)
    signal = send_signal(world.alice, "What makes a debate fair?")
    under_way(), workers.wake()
    try:
        eventually(signal.responses.exists, 50)
        assert Post.objects.count() == 1
    finally:
        hang.set(), workers.stop()
    assert Post.objects.count() >= 2


def test_two_that_say_the_same_while_both_are_audited_publish_once(world, model):
    said = but_for_trials("Few potters in Lisbon would trust a ledger over a well-built oven.")
    model.answer = lambda body: "PASS" if "You check posts" in str(body) else said(body)
    _, second = crowd(world, 2, auditor_model="compatible:scripted")
    overlapping()
    assert Post.objects.count() == 1 and "nearly the same" in fresh(second).reason


def test_throttling_narrows_the_flow_for_a_while_and_loses_no_wish(world, model, time):
    made = crowd(world, 3, concurrent_drafts=8)
    model.answer = lambda body: (429, {"error": {"message": "Slow down."}}, {"Retry-After": "2"})
    under_way(), jobs.run_next("model")
    assert (fresh(made[0]).state, fresh(made[0]).tries) == ("waiting", 0)
    model.answer = varied_answer
    time.advance(2)
    world.settle()
    assert Post.objects.count() == 3
    widths = []
    for steps in (0, 1, 100):
        time.advance(steps * places.WIDEN_SECONDS)
        widths.append(places.of("compatible:scripted", Network.current(), current.status()))
    assert widths == [1, 2, 8]


def test_a_hung_call_is_named_and_neither_holds_up_others_nor_rests_the_model(world, model, time, client):
    (first, _), hang = crowd(world, 2), threading.Event()
    client.force_login(world.admin)
    model.answer = lambda body: (
        (hang.wait(30) and 504, {}) if first.citizen.name in str(body) else varied_answer(body)
    )
    under_way()
    with Rounds() as rounds:
        rounds.begin(), rounds.begin(), rounds.resume_any(30)
        time.advance(61)
        assert f"A draft by {first.citizen.name}" in client.get("/admin/status").text
        hang.set(), rounds.finish()
    assert (fresh(first).state, Post.objects.count(), current.status().state) == ("silent", 1, "ready")


@pytest.mark.parametrize("owner, step", [(newsroom, "submit"), (wishes, "obstacle")])
def test_a_draft_that_keeps_failing_harms_only_itself_and_is_named(
    world, model, time, monkeypatch, owner, step
):
    doomed, other = crowd(world, 2, concurrent_drafts=1)
    sound = getattr(owner, step)
    monkeypatch.setattr(
        owner, step, lambda it, *a, **k: 1 / 0 if it in (doomed, doomed.citizen) else sound(it, *a, **k)
    )
    for _ in range(2):
        scheduler.run_until_idle()
        time.advance(6)
    assert (fresh(doomed).reason, fresh(other).state) == (newsroom.BROKEN, "drafted")
    assert Job.objects.get(state="failed").arguments == {"wish": doomed.pk}


def test_the_embedded_model_takes_newcomers_one_by_one_and_a_signal_at_once(world, model, monkeypatch, time):
    monkeypatch.setattr(places, "is_embedded", lambda name: True)
    crowd(world, 1, concurrent_drafts=4)
    under_way(), time.advance(1)
    for _ in range(2):
        world.citizen(introduce=True, accept_tips=False)
    crowd(world, 1)
    assert under_way() == ["musing", "introduction"]
    send_signal(world.alice, "What makes a debate fair?")
    assert under_way() == ["musing", "introduction", "signal"]


def test_dispatch_takes_no_more_queries_with_a_longer_backlog(world, model):
    [wish], counts = crowd(world, 1, concurrent_drafts=2), []
    for more in (2, 40):
        for _ in range(more):
            wish.pk = None
            wish.save()
        with write(), CaptureQueriesContext(connection) as queries:
            newsroom.dispatch()
            transaction.set_rollback(True)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_embedded_batch_fits_the_context_and_gives_way_to_a_person(monkeypatch):
    monkeypatch.setattr(batch, "GRACE_SECONDS", 0.02)
    together, sent = batch.Batch(), []

    def ask(name, level):
        with urgency.of(level):
            return together.run(1500, lambda: sent.append((name, future := Future())) or future)

    def working():
        return {name: future for name, future in sent if not future.done()}

    with ThreadPoolExecutor(4) as pool:
        asked = []
        for name in "abc":
            asked.append(pool.submit(ask, name, Urgency.ORDINARY))
            eventually(lambda: len(together._requests) == len(asked))
        seen = [set(working())]
        asked.append(pool.submit(ask, "signal", Urgency.PERSON))
        for expected in ({"signal"}, {"a", "b"}, {"c"}):
            eventually(lambda: expected <= set(working()))  # noqa: B023
            seen.append(set(now := working()))
            for name, future in now.items():
                future.set_result(name)
    assert seen == [{"a", "b"}, {"signal"}, {"a", "b"}, {"c"}]
    assert [each.result() for each in asked] == ["a", "b", "c", "signal"]
