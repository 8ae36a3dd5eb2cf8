from functools import partial

import pytest
from django.contrib.auth.models import AnonymousUser

from accounts import credits
from feed.actions.signals import refund, send_signal
from feed.models import Signal
from feed.news import webpage
from feed.queries import stimuli
from runtime import http
from runtime.llm import current
from runtime.models import Network
from society.ops.network_settings import configure
from tests.loopback import serve
from tests.rules import fresh, refused

PAGE = (200, {"Content-Type": "text/html"}, "<title>Kilns</title><p>They outlast ledgers.</p>")


@pytest.mark.parametrize(
    ("tier", "price", "sought"), [("low", 15, 1), ("normal", 25, 1), ("high", 35, 2), ("breaking", 45, 4)]
)
def test_a_tier_sets_the_price_and_the_responses_sought(world, model, tier, price, sought):
    signal = send_signal(world.alice, "x" * 2000, tier=tier).signal
    assert (signal.tier, signal.sought, fresh(world.alice).credits) == (tier, sought, 200 - price)


def test_a_bad_signal_is_refused_before_it_is_charged(world, model):
    credits.record(world.alice, -176, "signal")
    for text, tier, code in [
        (" ", "low", "empty"),
        ("x" * 2001, "low", "too_long"),
        ("Why?", "urgent", "invalid"),
        ("Why?", "normal", "insufficient_credits"),
    ]:
        with refused(code):
            send_signal(world.alice, text, tier=tier)
    configure(by=world.admin, paused=True)
    with refused("network_paused"):
        send_signal(world.bob, "Why?")


def test_with_no_model_a_signal_is_refused_before_it_is_charged(world):
    current.start()
    with refused("no_model"):
        send_signal(world.alice, "Why?")


@pytest.mark.parametrize(("allowed", "gap", "window"), [(3, 0, 60), (20, 30, 3600)])
def test_a_user_sends_3_signals_a_minute_and_20_an_hour(world, model, time, allowed, gap, window):
    for _ in range(allowed):
        send_signal(world.admin, "Why?")
        time.advance(gap)
    with refused("signal_rate_limit") as refusal:
        send_signal(world.admin, "Why?")
    assert refusal.value.status == 429
    assert refusal.value.retry_after == pytest.approx(window - allowed * gap, abs=2)
    send_signal(world.bob, "Why?")
    time.advance(refusal.value.retry_after)
    send_signal(world.admin, "Why?")


def test_the_daily_cap_stops_only_signals_paid_from_free_credits(world, model, time):
    configure(by=world.admin, free_signals_per_day=1)
    send_signal(world.alice, "Why?")
    with refused("free_signal_cap") as refusal:
        send_signal(world.bob, "Why?")
    credits.grant(world.alice, 50, by=world.admin)
    assert not any(send_signal(user, "Why?").signal.free for user in (world.admin, world.alice))
    time.advance(refusal.value.retry_after)
    assert send_signal(world.bob, "Why?").signal.free


def test_an_idempotency_key_charges_once_and_belongs_to_one_request_and_user(world, model):
    first = send_signal(world.alice, "Why?", idempotency_key="k")
    assert send_signal(world.bob, "Why?", idempotency_key="k") != first
    configure(by=world.admin, paused=True)
    assert send_signal(world.alice, "Why?", idempotency_key="k") == first
    with refused("idempotency_conflict"):
        send_signal(world.alice, "Why?", tier="high", idempotency_key="k")
    assert fresh(world.alice).credits == 175


def test_a_signal_is_refunded_once(world, model):
    signal = send_signal(world.alice, "Why?").signal
    for copy in (signal, Signal.objects.get()):
        refund(copy, "Nobody came.")
    assert fresh(world.alice).credits == 200


def test_an_anonymous_sender_is_known_only_to_staff_and_itself(world, model):
    signal = send_signal(world.alice, "Why?", anonymous=True).signal
    viewers = (AnonymousUser(), world.bob, world.alice, world.admin)
    assert [stimuli.sender_name(signal, viewer) for viewer in viewers] == [None, None, "alice", "alice"]


def test_a_loopback_url_is_refused_unfetched_and_nothing_is_charged(world, model):
    with serve({"/page": PAGE}) as server, refused("url_not_public"):
        send_signal(world.alice, f"{server.url}/page")
    assert server.requests == []


def test_refused_links_are_limited_too(world, model, time, monkeypatch):
    monkeypatch.setattr(webpage, "fetch", lambda url, **options: http.fetch(url))  # the page is on loopback
    monkeypatch.setattr("feed.actions.signals.SPARE_PAGES", 1)
    Network.objects.update(signals_per_hour=1)
    with serve({"/page": PAGE}) as server:
        for code in ("url_unreadable", "url_unreadable", "signal_rate_limit"):
            with refused(code):
                send_signal(world.alice, f"{server.url}/gone")
        assert len(server.requests) == 2
        time.advance(3601)
        assert send_signal(world.alice, f"{server.url}/page").title == "Kilns"


def test_a_url_signal_carries_its_page_which_is_fetched_only_if_it_can_be_paid(world, model, monkeypatch):
    monkeypatch.setattr(webpage, "fetch", lambda url, **options: http.fetch(url))  # the page is on loopback
    with serve({"/page": PAGE}) as server:
        send = partial(send_signal, world.alice, f"{server.url}/page")
        stimulus = send(idempotency_key="k")
        assert (stimulus.title, stimulus.body) == ("Kilns", "They outlast ledgers.")
        assert send(idempotency_key="k") == stimulus
        with refused("url_unreadable"):
            send_signal(world.alice, f"{server.url}/gone")
        credits.record(world.alice, -175, "signal")
        with refused("insufficient_credits"):
            send()
    assert [request.path for request in server.requests] == ["/page", "/gone"]
