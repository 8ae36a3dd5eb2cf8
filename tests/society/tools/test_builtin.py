import pytest

from feed.actions.news import ingest
from feed.news.item import NewsItem
from moderation.actions.oversight import hide_post
from runtime import http
from runtime.refusals import Refusal
from society.bindings.actions import bind
from society.tools.builtin import tools_of
from society.tools.reading import read_url
from tests.loopback import serve
from tests.society.tools.scripts import WEB, signal, use


def run(citizen, tool, **arguments):
    return next(each for each in tools_of(citizen.seed) if each.id == tool).run(**arguments)


def test_searching_and_recalling_find_nothing_private_or_hidden(world, model):
    citizen = world.citizen("Ebb")
    model.answer = lambda body: "The harbour merger closes on Friday, and nobody has told the pilots."
    signal(world, "Keep the harbour merger quiet.", private=True)
    assert citizen.posts.get().private
    hide_post(world.post(citizen, "The harbour is full of thieves."), "Libel.", by=world.admin)
    world.post(citizen, "Every harbour needs dredging.")
    world.settle()
    public = "Ebb, 2030-01-07: Every harbour needs dredging."
    assert run(citizen, "search-posts", query="harbours") == public
    assert run(citizen, "recall", subject="harbour") == public
    assert run(citizen, "search-news", query="harbour") == "Nothing was found."


def test_news_is_searched_by_every_word(world):
    items = [
        NewsItem("1", "AI maps the Ölfeld", "Engineers agree.", "https://example.org/1"),
        NewsItem("2", "Rain again", "Engineers despair, 潮汐发电 waits."),
    ]
    ingest(items, source_name="Wire")
    citizen = world.citizen()
    found = "2030-01-07, Wire: AI maps the Ölfeld Engineers agree. https://example.org/1"
    assert run(citizen, "search-news", query="ai (engineer") == found
    assert run(citizen, "search-news", query="ölfeld") == found
    assert "Rain again" in run(citizen, "search-news", query="潮汐")
    assert run(citizen, "search-news", query=".*") == "Nothing was found."


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        ("text/html", b"<title>Ebb</title><nav>Menu</nav><p>Low<script>x()</script><p>tide", "Ebb\nLow tide"),
        ("text/html; charset=iso-8859-1", b"<p>Cookies?</p><main>Caf\xe9</main>", "Café"),
        ("text/html", b'<meta charset="windows-1251"><p>\xcc\xee\xf0\xe5', "Море"),
        ("application/json", '{"sea": "<é>"}'.encode(), '{"sea": "<é>"}'),
    ],
)
def test_a_url_gives_its_text(web, kind, body, text):
    web.routes["/"] = (200, {"Content-Type": kind}, body)
    assert read_url(web.url) == text


@pytest.mark.parametrize("route", [(404, {}, b"Gone"), (200, {"Content-Type": "image/png"}, b"x"), b"<p>"])
def test_a_url_without_text_is_refused(web, route):
    web.routes["/"] = route
    with pytest.raises(Refusal) as raised:
        read_url(web.url)
    assert raised.value.code == "url_unreadable"


def test_only_public_addresses_are_read_even_after_a_redirect(world, model, monkeypatch):
    world.citizen(allowed_tools=["read-url"], allowed_capabilities=WEB)
    with (
        serve({"/": "Inside"}, host="127.0.0.2") as inner,
        serve({"/": (302, {"Location": inner.url}, b"")}) as outer,
    ):
        [direct] = use(world, model, ("read-url", {"url": inner.url}))
        monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")
        [redirected] = use(world, model, ("read-url", {"url": outer.url}))
    assert direct.code == redirected.code == "url_not_public"
    assert (inner.requests, len(outer.requests)) == ([], 1)


def test_a_message_reaches_only_its_own_channel_and_only_after_the_audit(world, model):
    citizen = world.citizen(allowed_tools=["message-channel"])
    other = world.citizen(accept_tips=False)
    with serve({"/mine": "ok", "/theirs": "ok"}) as server:
        for seed, name in ((citizen.seed, "mine"), (other.seed, "theirs")):
            bind(seed, by=world.admin, platform="pager", channel_id=name, destination=f"{server.url}/{name}")
        calls = use(
            world,
            model,
            ("message-channel", {"channel": "pager: mine", "text": "High water at noon."}),
            ("message-channel", {"channel": "pager: theirs", "text": "High water at noon."}),
            ("message-channel", {"channel": "pager: mine", "text": "Write to ebb@example.org"}),
        )
    assert [call.code or call.state for call in calls] == ["done", "bad_arguments", "waiting"]
    assert [sent.path for sent in server.requests if b"High water at noon." in sent.body] == ["/mine"]
    assert not any(b"ebb@example.org" in sent.body for sent in server.requests)
