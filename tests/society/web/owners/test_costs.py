from datetime import timedelta
from decimal import Decimal

import pytest

from citizens.inference.allowing import allow_model
from citizens.inference.costs import sum_up
from citizens.models import CallTotal, Citizen
from runtime import clock
from runtime.llm.base import ModelError
from runtime.llm.prices import in_words
from society.ops.network_settings import configure
from tests.inference import OWN, using, write
from tests.society.web.owners.test_citizens import words

BACKEND = "django.contrib.auth.backends.ModelBackend"


@pytest.fixture
def spent(world, model, monkeypatch):
    """Calls of $0.0028 each: one yesterday and one today for Alice's Ada, and one today for Bob's Bo."""
    allow_model(OWN, by=world.admin, prompt_price=2, completion_price=8)
    model.answer = using(1000, 100)
    ada, today = world.citizen("<i>Ada</i>", handle="ada", owner=world.alice), clock.real_now()
    monkeypatch.setattr(clock, "real_now", lambda: today - timedelta(days=1))
    write(ada)
    monkeypatch.setattr(clock, "real_now", lambda: today)
    write(ada)
    write(world.citizen("Bo", owner=world.bob))


def test_calls_add_up_by_day_and_by_citizen(world, spent, api):
    costs = api(world.admin).get("costs")
    assert (Decimal(costs["dollars_today"]), Decimal(costs["daily_budget"])) == (Decimal("0.0056"), 1)
    assert [(day["calls"], day["dollars"]) for day in costs["days"]] == [(2, "0.0056"), (1, "0.0028")]
    assert [(row["handle"], row["prompt_tokens"]) for row in costs["citizens"]] == [
        ("ada", 2000),
        ("bo", 1000),
    ]
    assert api(world.admin).each("costs/calls", "dollars") == ["0.0028"] * 3


def test_summing_calls_up_in_steps_changes_no_figure(world, spent, api, time, monkeypatch):
    time.advance(3601)
    write(Citizen.objects.get(handle="ada"))  # which may still be corrected
    monkeypatch.setattr("citizens.inference.costs.BATCH", 1)
    before = [api(user).get("costs") for user in (world.admin, world.alice)]
    for more in (True, True, True, False):
        assert sum_up() is more
        assert [api(user).get("costs") for user in (world.admin, world.alice)] == before
    assert sum(CallTotal.objects.values_list("calls", flat=True)) == 3


def test_an_owner_sees_only_their_own_by_api(world, spent, api):
    costs = api(world.bob).get("costs")
    assert (costs["dollars_today"], costs["daily_budget"]) == ("0.0028", "0.25")
    assert [row["handle"] for row in costs["citizens"]] == ["bo"]
    assert api(world.bob).each("costs/calls", "citizen_handle") == ["bo"]


def test_the_page_shows_owners_their_own_and_staff_everyones(world, spent, client):
    assert client.get("/costs").status_code == 302
    for user, seen in [(world.alice, [True, False]), (world.bob, [False, True]), (world.admin, [True, True])]:
        client.force_login(user, backend=BACKEND)
        page = words(client.get("/costs"))
        assert ["<i>Ada</i>" in page, "@bo" in page] == seen and "$0.0028" in page
    assert client.get("/costs?cursor=nonsense").status_code == 400


@pytest.mark.parametrize(
    ("amount", "shown"), [("0", "$0.00"), ("1234.567", "$1,234.57"), ("0.000012345", "$0.000012")]
)
def test_a_fraction_of_a_cent_is_not_rounded_to_nothing(amount, shown):
    assert in_words(Decimal(amount)) == shown


def test_a_spent_budget_is_announced_to_those_whom_it_stops(world, spent, client):
    def told(user, page):
        client.force_login(user, backend=BACKEND)
        return client.get(page).text

    assert "Daily budget" not in told(world.admin, "/admin/")
    configure(by=world.admin, owner_daily_budget="0.003")
    assert "owner&#x27;s daily budget" in told(world.alice, "/costs")
    assert "cannot cover" not in told(world.admin, "/costs")
    configure(by=world.admin, daily_budget="0.006")
    assert 'Daily budget <b class="bad">Spent' in told(world.admin, "/admin/")


def test_a_failed_call_gives_its_reason_and_only_staff_read_the_servers_words(world, model, client, api):
    model.answer = lambda body: (500, {"error": {"message": "Rack seven is on fire"}})
    with pytest.raises(ModelError):
        write(world.citizen(owner=world.alice))
    for user, reason in ((world.alice, "could not be reached"), (world.admin, "Rack seven")):
        client.force_login(user, backend=BACKEND)
        page = client.get("/costs").text
        assert reason in page and reason in api(user).each("costs/calls", "reason")[0]
        assert ("Rack seven" in page) == user.is_staff
