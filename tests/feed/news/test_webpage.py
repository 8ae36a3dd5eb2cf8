import pytest

from feed.news.webpage import read_page
from runtime import http
from runtime.refusals import Refusal
from tests.loopback import serve


@pytest.fixture
def read(monkeypatch):
    """Read a page from a loopback server that counts as public."""
    monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")

    def read(route):
        with serve({"/": (302, {"Location": "/page"}, b""), "/page": route}) as server:
            return read_page(server.url)

    return read


def test_a_page_gives_its_title_description_and_final_address(read):
    item = read('<title>Ebb &amp;\n flow</title><meta name="Description" content="Boats out."><p>Other.</p>')
    assert (item.title, item.summary) == ("Ebb & flow", "Boats out.")
    assert item.link.endswith("/page")


def test_the_title_meant_for_sharing_comes_first(read):
    assert read('<title>Ebb | Tides</title><meta property="og:title" content="Ebb">').title == "Ebb"


def test_without_a_description_the_first_paragraphs_of_the_article_serve(read):
    item = read(
        "<p>Cookies?</p><main><nav><p>Menu</p></nav><h1>Ebb</h1>"
        "<p>The <b>tide</b>, low.<script>go()</script><p>Boats<br>out.</main>"
    )
    assert (item.title, item.summary) == ("Ebb", "The tide, low. Boats out.")


@pytest.mark.parametrize(
    ("content_type", "meta"), [("text/html; charset=KOI8-R", ""), ("text/html", '<meta charset="koi8-r">')]
)
def test_the_declared_character_set_is_used(read, content_type, meta):
    body = f"{meta}<title>Прилив</title>".encode("koi8-r")
    assert read((200, {"Content-Type": content_type}, body)).title == "Прилив"


def test_a_huge_page_is_read_from_its_opening(read):
    item = read("<title>Café</title>" + "<div><p>é\0b " * 200_000)
    assert item.title == "Café"
    assert item.summary.startswith("éb éb")


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ((404, {}, "<title>Lost</title>"), "404"),
        ((200, {"Content-Type": "application/pdf"}, b"%PDF"), "not to a web page"),
        ("<script>draw()</script>", "no title or text"),
        ((302, {"Location": "/"}, b""), "redirects"),
    ],
)
def test_an_unreadable_page_is_refused_with_the_cause(read, route, cause):
    with pytest.raises(Refusal, match=cause) as caught:
        read(route)
    assert caught.value.code == "url_unreadable"


def test_a_private_address_is_refused_without_a_request():
    with serve({"/": "<title>Router</title>"}) as server, pytest.raises(Refusal) as caught:
        read_page(server.url)
    assert (caught.value.code, server.requests) == ("url_not_public", [])
