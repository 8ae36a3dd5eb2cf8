import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from accounts import credits
from accounts.models import User
from feed.actions.signals import refund, send_signal
from feed.models import Signal
from runtime import http
from runtime.llm import current
from runtime.models import Event, Network
from tests.browser import connected
from tests.loopback import serve
from tests.rules import KEEN, stop_browsing
from tests.scripted_model import but_for_trials, scripted_model
from tests.society.web.reading import HTMX, MARKUP, queries_for, read, texts


@pytest.fixture
def send(world, client):
    """Submits one and the same composer, as Alice."""
    client.force_login(world.alice)
    key = read(client, "/signals/new").select_one("[name=key]")["value"]
    return lambda text, **fields: client.post(
        "/signals/new", {"text": text, "tier": "normal", "key": key, **fields}
    )


def balance(user):
    return User.objects.get(pk=user.pk).credits


def kept(response):
    page = BeautifulSoup(response.content, "html.parser")
    return page.textarea.text.strip(), " ".join(texts(page, "main .error, main .errorlist"))


def test_a_visitor_sees_the_tiers_and_is_invited_in(world, client):
    page = read(client, "/signals/new")
    assert texts(page, ".tier")[3] == "Breaking 45 credits Seeks 4 responses Asks up to 12 citizens"
    assert texts(page, "main .button") == ["Sign in", "Sign up"]
    Network.objects.update(sign_up_open=False)
    assert texts(read(client, "/signals/new"), "main .button") == ["Sign in"]


def test_each_tier_says_what_it_would_leave(world, client):
    credits.record(world.alice, -170, "signal")
    client.force_login(world.alice)
    left = texts(read(client, "/signals/new"), ".tier > :last-child")
    assert left == ["Leaves you 15", "Leaves you 5", "More than you have", "More than you have"]


def test_the_composer_says_up_front_that_signals_are_closed(world, client, send):
    assert "Signals are closed" in read(client, "/signals/new").main.text
    assert send("Anyone there?")["X-Refusal"] == "no_model"


def test_sending_charges_the_tier_and_leads_to_the_story(world, model, send):
    response = send("Why?", tier="high", private="on", anonymous="on")
    signal = Signal.objects.get()
    assert response.url == f"/stimuli/{signal.pk}"
    assert (balance(world.alice), signal.anonymous, signal.stimulus.private) == (165, True, True)


def test_the_same_form_twice_is_charged_once_but_a_changed_or_fresh_one_is_a_new_signal(world, model, send):
    assert send("Why?").url == send("Why?").url
    assert balance(world.alice) == 175
    assert send("Why not?").url != send("Why?").url != send("Why?", key="of another form").url
    assert balance(world.alice) == 125


def test_each_composer_has_a_key_of_its_own(world, client, send):
    assert len({read(client, "/signals/new").select_one("[name=key]")["value"] for _ in range(2)}) == 2


def test_a_line_break_counts_as_one_character(world, model, send):
    assert send("a\r\n" * 999 + "ab").status_code == 302


@pytest.mark.parametrize(
    ("text", "fields", "network", "says"),
    [
        (" ", {}, {}, "Write something"),
        ("x" * 2001, {}, {}, "At most 2,000 characters"),
        (f"</textarea>{MARKUP}", {"tier": "royal"}, {}, "Choose one of these tiers"),
        ("Hello", {}, {"paused": True}, "The network is paused"),
        ("Hello", {}, {"free_signals_per_day": 0}, "used up"),
    ],
    ids=["empty", "long", "tier", "paused", "daily cap"],
)
def test_a_refusal_keeps_the_text_and_charges_nothing(world, model, send, text, fields, network, says):
    Network.objects.update(**network)
    typed, complaint = kept(send(text, **fields))
    assert typed == text.strip()
    assert says in complaint
    assert balance(world.alice) == 200


def test_too_few_credits_keeps_every_choice(world, model, send):
    credits.record(world.alice, -170, "signal")
    response = send("Hello", tier="breaking", private="on")
    assert kept(response) == ("Hello", "This costs 45 credits and you have 30. You were not charged.")
    checked = BeautifulSoup(response.content, "html.parser").select("[checked]")
    assert [box.get("value", box["name"]) for box in checked] == ["breaking", "private"]


def test_a_fourth_signal_in_a_minute_is_told_when_to_try_again(world, model, send):
    *_, response = (send(f"Question {number}") for number in range(4))
    assert response["X-Refusal"] == "signal_rate_limit"
    assert kept(response)[0] == "Question 3"
    assert "3 signals a minute; try again in" in kept(response)[1]


def test_an_address_that_is_not_public_is_kept_and_not_fetched(world, model, send):
    with serve({"/": b"<title>Inside</title>"}) as server:
        response = send(server.url)
    assert (response["X-Refusal"], kept(response)[0], server.requests) == ("url_not_public", server.url, [])


def test_a_url_goes_from_the_form_to_a_published_answer(world, model, client, send, monkeypatch):
    world.citizen("Ada", traits=KEEN)
    stop_browsing()
    model.answer = lambda body: "Turbines under the harbour beat any wind farm I know."
    page = b"<title>Tides power a town</title><nav>Menu</nav><p>Six turbines turn under the harbour."
    with serve({"/short": (302, {"Location": "/tides"}, b""), "/tides": page}) as server:
        assert send(f"{server.url}/short")["X-Refusal"] == "url_not_public"
        monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")
        address = send(f"{server.url}/short").url
    world.settle()

    story = read(client, address)
    assert [request.path for request in server.requests] == ["/short", "/tides"]
    assert texts(story, ".stimulus .words") == ["Tides power a town", "Six turbines turn under the harbour."]
    assert story.select_one(".stimulus a[rel]")["href"] == f"{server.url}/tides"
    assert "Six turbines turn" in model.requests[-1]["messages"][-1]["content"]
    assert "beat any wind farm" in story.select_one("#story").text
    assert (Signal.objects.get().state, balance(world.alice)) == ("answered", 175)


def test_a_private_answer_changes_nothing_that_a_visitor_can_see_of_its_author(world, model, client):
    def seen():
        about = [f"citizens/ada{part}" for part in ("", "/mood", "/mood/history", "/xp")]
        answers = [client.get(f"/api/v1/{each}") for each in about]
        assert {answer.status_code for answer in answers} == {200}
        return [answer.json() for answer in answers], Event.objects.filter(user_id=None).count()

    ada = world.citizen("Ada", traits=KEEN)
    stop_browsing()
    world.settle()
    before = seen()
    send_signal(world.alice, "Between us?", private=True)
    world.settle()
    assert ada.posts.get().private
    assert seen() == before


def test_someone_signed_out_meanwhile_keeps_their_text(world, model, client, send):
    client.logout()
    typed, complaint = kept(send("Hello"))
    assert (typed, Signal.objects.count()) == ("Hello", 0)
    assert "signed out" in complaint


def test_ones_own_page_has_ones_signals_and_ledger_and_nobody_elses(world, model, client):
    assert client.get("/signals").url == "/sign-in?next=/signals"
    refund(send_signal(world.alice, MARKUP, private=True).signal, "Nobody answered.")
    send_signal(world.alice, "Second", tier="low")
    send_signal(world.bob, "Bob's")
    client.force_login(world.alice)
    page = read(client, "/signals")
    assert texts(page, ".stimuli a") == ["Second", MARKUP]
    assert texts(page, ".stimuli .tag") == ["Awaiting a response", "Refunded"]
    assert texts(page, ".ledger .number") == ["-15", "+25", "-25", "+200"]
    assert "You have 185 credits" in page.text


def test_signals_and_the_ledger_page_apart_at_a_fixed_number_of_queries(world, model, client):
    Network.objects.update(signals_per_minute=99, signals_per_hour=99)
    credits.grant(world.alice, 1000, by=world.admin)
    client.force_login(world.alice)
    send_signal(world.alice, "First")
    few = queries_for(client, "/signals")
    for number in range(25):
        send_signal(world.alice, f"Question {number}")
    assert queries_for(client, "/signals") == few
    signals, ledger = (
        read(client, a["hx-get"], headers=HTMX) for a in read(client, "/signals").select(".more")
    )
    assert texts(signals, "li > a") == ["First"]
    assert texts(ledger, ".number") == ["-25", "+1,000", "+200"]


def test_a_sender_sees_a_response_arrive_and_then_a_refund_without_a_reload(site, window, settings):
    world = site.world
    world.citizen("Ada")
    page = window(world.alice)

    def send(text):
        page.get_by_label("What should the citizens hear?").fill(text)
        expect(page.locator("[data-count]")).to_have_text(f"{len(text)} of 2,000")
        page.get_by_role("button", name="Send for 25 credits").click()
        expect(page.locator("#progress")).to_contain_text("Queued")
        connected(page)
        page.evaluate("window.sameVisit = true")
        world.settle()

    with scripted_model() as model:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", model.url
        current.start()
        world.settle()
        page.goto("/signals/new")
        expect(page.locator("[data-balance]")).to_have_text("You have 200 credits, and 175 after this.")
        send("Is debate a sport?")
        expect(page.locator(".post .text")).to_have_text(Signal.objects.get().stimulus.responses.get().text)
        expect(page.locator("#progress")).to_have_text("Answered by 1 citizen.")
        assert page.evaluate("window.sameVisit")

        model.answer = but_for_trials("")
        for name in ("Grace", "Edsger"):
            world.citizen(name)
        page.go_back()
        send("Is debate an art?")
        expect(page.locator("#progress")).to_contain_text("Refunded: its 25 credits went back")
        expect(page.get_by_text("Stayed silent", exact=True)).to_have_count(3)
        assert page.evaluate("window.sameVisit")
    assert balance(world.alice) == 175
