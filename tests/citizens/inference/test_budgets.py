import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from citizens.inference import ledger
from citizens.inference.allowing import allow_model
from citizens.inference.budgets import OverBudget
from citizens.models import DailySpend, ModelCall
from runtime import clock
from runtime.llm import current, served
from runtime.llm.base import Message, ModelError, Request
from society.ops.network_settings import configure
from tests.inference import HELLO, OWN, using, write

WORST = len("Hello") + ledger.FRAMING_TOKENS + HELLO.max_tokens
MICRO = 1000


@pytest.fixture
def paid(world, model):
    """A token costs a millionth of a dollar, and a call uses 30."""
    allow_model(OWN, by=world.admin, prompt_price=1, completion_price=1)
    model.answer = using(10, 20)
    return model


def test_the_worst_case_is_reserved_before_the_call_and_corrected_after(world, paid, monkeypatch):
    during, complete = [], served.ServedModel.complete

    def watch(self, requests):
        during.append((ModelCall.objects.get().outcome, DailySpend.objects.get().nanodollars))
        return complete(self, requests)

    monkeypatch.setattr(served.ServedModel, "complete", watch)
    write(world.citizen())
    assert during == [("unfinished", WORST * MICRO)]
    assert DailySpend.objects.get().nanodollars == ModelCall.objects.get().nanodollars == 30 * MICRO


@pytest.mark.parametrize(("status", "tokens"), [(500, 0), (429, 0), (400, 0), (504, WORST)])
def test_a_failed_call_costs_nothing_unless_the_server_may_have_done_the_work(world, paid, status, tokens):
    paid.answer = lambda body: (status, {})
    with pytest.raises(ModelError):
        write(world.citizen())
    assert DailySpend.objects.get().nanodollars == ModelCall.objects.get().nanodollars == tokens * MICRO


@pytest.mark.django_db(transaction=True)
def test_calls_under_way_at_once_cannot_overspend(world, paid):
    configure(by=world.admin, daily_budget="0.0005")
    fits, threads = 500 // WORST, 8
    everyone_has_asked, model = threading.Barrier(threads, timeout=60), current.model()

    def answer(body):
        everyone_has_asked.wait()
        return using(WORST - 100, 100)(body)

    def call(_):
        try:
            return bool(ledger.call(model, [HELLO], "test"))
        except OverBudget:
            everyone_has_asked.wait()
            return False
        finally:
            connection.close()

    paid.answer = answer
    with ThreadPoolExecutor(threads) as pool:
        assert sum(pool.map(call, range(threads))) == len(paid.requests) == fits
    assert DailySpend.objects.get().nanodollars == fits * WORST * MICRO


def test_an_owners_budget_stops_neither_other_owners_nor_staff(world, paid):
    configure(by=world.admin, owner_daily_budget=0.02)
    paid.answer = using(15_000, 0)
    for owner in (world.alice, world.bob, world.admin, world.admin, world.admin):
        write(world.citizen(owner=owner))
    with pytest.raises(OverBudget, match=r"The owner's daily budget of \$0.02"):
        write(world.citizen(owner=world.alice))
    assert len(paid.requests) == 5 and current.status().state == "ready"


def test_a_prompt_too_long_for_what_is_left_is_not_sent(world, paid):
    configure(by=world.admin, daily_budget=0.02)
    with pytest.raises(OverBudget, match="The network's"):
        write(world.citizen(), Request((Message("user", "é" * 10_000),), 100))
    assert not paid.requests and not ModelCall.objects.exists()


def test_money_is_renewed_by_the_real_day_and_not_by_a_simulated_one(world, paid, time, monkeypatch):
    paid.answer, citizen = using(999_000, 0), world.citizen()
    write(citizen)
    time.advance(2 * 86_400)
    with pytest.raises(OverBudget, match=r"\$1.00"):
        write(citizen)
    tomorrow = clock.real_now() + timedelta(days=1)
    monkeypatch.setattr(clock, "real_now", lambda: tomorrow)
    write(citizen)
    assert DailySpend.objects.count() == 2


def test_an_unknown_price_is_held_to_the_token_limit_and_a_free_model_to_nothing(world, model):
    configure(by=world.admin, daily_budget=0, daily_token_limit=20_000)
    model.answer, citizen = using(15_000, 5), world.citizen()
    write(citizen)
    with pytest.raises(OverBudget, match="20,000 tokens"):
        write(citizen)
    allow_model(OWN, by=world.admin, prompt_price=0, completion_price=0)
    write(citizen)
    assert list(ModelCall.objects.order_by("id").values_list("nanodollars", flat=True)) == [None, 0]
    assert DailySpend.objects.get().unpriced_tokens == 15_005
