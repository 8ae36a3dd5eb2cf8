"""Polling, against a real server on loopback. The default sources are removed before any of it runs."""

from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from feed import polling
from feed.actions import news
from feed.models import Source, Stimulus
from runtime import clock
from runtime.refusals import Refusal
from society.ops.network_settings import configure
from tests.loopback import serve

ARXIV_ERROR = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title><entry>
<id>http://arxiv.org/api/errors#max_results_must_be_an_integer</id><title>Error</title>
<summary>max_results must be an integer</summary></entry></feed>"""
MONDAY = "Mon, 07 Jan 2030 08:00:00 GMT"


def rss(*numbers, site="https://paper.example", ids="https://paper.example/id"):
    items = "".join(
        f"<item><guid>{ids}/{n}</guid><title>Story {n}</title><link>https://paper.example/{n}</link></item>"
        for n in numbers
    )
    return f'<rss version="2.0"><channel><title>Paper</title><link>{site}</link>{items}</channel></rss>'


@pytest.fixture
def server(world, settings):
    Source.objects.all().delete()
    settings.WUNDERLAND_NEWS = True
    with serve({"/feed": rss(2, 1)}) as server:
        yield server


@pytest.fixture
def source(world, server):
    return news.add_source("Paper", f"{server.url}/feed", by=world.admin, categories=["Science"])


@pytest.fixture
def poll(world, time):
    def at_its_next_turn(source):
        source.refresh_from_db()
        time.now = max(time.now, source.next_poll_at)
        world.settle()
        source.refresh_from_db()
        return (source.next_poll_at - clock.now()).total_seconds()

    return at_its_next_turn


def titles():
    return list(Stimulus.objects.order_by("id").values_list("title", flat=True))


def test_a_poll_stores_items_with_the_categories_and_waits_the_interval(world, time, server, source, poll):
    assert poll(source) == 30 * 60
    assert titles() == ["Story 1", "Story 2"]
    assert {(s.source_name, *s.tags) for s in Stimulus.objects.all()} == {("Paper", "science")}
    time.advance(30 * 60 - 1)
    world.settle()
    assert len(server.requests) == 1


def test_validators_go_back_unchanged_and_304_is_a_success_that_keeps_them(server, source, poll):
    server.routes["/feed"] = (200, {"ETag": 'W/"v1"', "Last-Modified": MONDAY}, rss(1))
    poll(source)
    server.routes["/feed"] = (304, {}, b"")
    assert poll(source) == poll(source) == 30 * 60
    first, *later = [request.headers for request in server.requests]
    assert not {"if-none-match", "if-modified-since"} & set(first)
    assert [(h["if-none-match"], h["if-modified-since"]) for h in later] == [('W/"v1"', MONDAY)] * 2
    assert (source.last_error, titles()) == ("", ["Story 1"])


def test_validators_of_an_unreadable_reply_are_not_kept(server, source, poll):
    server.routes["/feed"] = (200, {"ETag": '"broken"'}, rss(1)[:-20])
    poll(source)
    assert "cut off" in source.last_error
    assert source.etag == ""


def test_a_new_address_forgets_the_old_one_and_is_polled_at_once(world, server, source, poll):
    server.routes["/feed"] = (200, {"ETag": '"v1"'}, rss(1))
    poll(source)
    source.url = f"{server.url}/moved"
    news.save_source(source, by=world.admin)
    assert (source.etag, source.next_poll_at) == ("", clock.now())


def test_failures_back_off_up_to_six_hours_and_one_success_clears_them(server, source, poll):
    server.routes["/feed"] = (503, {}, "<html>Down</html>")
    assert [poll(source) / 60 for _ in range(10)] == [2, 4, 8, 16, 32, 64, 128, 256, 360, 360]
    assert (source.failures, source.last_error) == (10, "The source answered with HTTP status 503.")
    server.routes["/feed"] = rss(1)
    assert poll(source) == 30 * 60
    assert (source.failures, source.last_error) == (0, "")


@pytest.mark.parametrize(
    ("asked", "waited"), [("900", 900), ("5", 120), ("soon", 120), ("9" * 12, 7 * 86_400)]
)
def test_retry_after_lengthens_the_wait_up_to_a_week(server, source, poll, asked, waited):
    server.routes["/feed"] = (429, {"Retry-After": asked}, {"message": "Too Many Requests"})
    assert poll(source) == waited
    assert "Too Many Requests" in source.last_error


@pytest.mark.parametrize("status", [200, 400])
def test_arxivs_error_feed_is_an_error_and_not_a_paper(server, source, poll, status):
    server.routes["/feed"] = (status, {}, ARXIV_ERROR)
    poll(source)
    assert source.last_error == "arXiv answered with an error: max_results must be an integer."
    assert titles() == []


def test_a_feed_sent_with_an_error_status_is_not_read(server, source, poll):
    server.routes["/feed"] = (500, {}, rss(1))
    poll(source)
    assert (source.failures, titles()) == (1, [])


def test_requests_to_one_site_are_three_seconds_apart(world, time, server):
    asked = []
    for path in "abc":
        server.routes[f"/{path}"] = lambda request: asked.append(clock.now()) or rss(1)
        news.add_source(path, f"{server.url}/{path}", by=world.admin)
    for _ in range(10):
        world.settle()
        time.advance(1)
    assert [moment - asked[0] for moment in asked] == [timedelta(seconds=s) for s in (0, 3, 6)]


def test_arxivs_hosts_count_as_one_site():
    assert polling._site("https://export.arxiv.org/api/query?x=a.b") == polling._site("http://RSS.arxiv.org")
    assert polling._site("https://export.arxiv.org/") != polling._site("https://hn.algolia.com/")


@pytest.mark.parametrize(
    "address", ["http://[oops/feed", "http://127.0.0.1:℀/feed", "http://127.0.0.1:99999/"]
)
def test_a_malformed_address_shows_its_error_and_holds_up_no_other(world, time, server, address):
    good = news.add_source("Good", f"{server.url}/feed", by=world.admin)
    world.settle()
    bad = news.add_source("Bad", address, by=world.admin)
    world.settle()
    time.advance(30 * 60)
    world.settle()
    bad.refresh_from_db()
    good.refresh_from_db()
    assert "not a valid" in bad.last_error
    assert good.last_polled_at == clock.now()


def test_an_item_is_stored_once_across_polls(server, source, poll):
    poll(source)
    server.routes["/feed"] = rss(3, 2, 1).replace("Story 2", "Story 2, corrected")
    poll(source)
    assert titles() == ["Story 1", "Story 2", "Story 3"]


def test_the_same_link_and_title_from_another_source_is_stored_once(world, server, source, poll):
    poll(source)
    server.routes["/mirror"] = rss(3, 2, site="https://mirror.example", ids="https://mirror.example/id")
    poll(news.add_source("Mirror", f"{server.url}/mirror", by=world.admin))
    world.settle()
    poll(Source.objects.get(name="Mirror"))
    assert titles() == ["Story 1", "Story 2", "Story 3"]


@pytest.mark.parametrize("obstacle", ["news_off", "network_paused", "source_inactive"])
def test_nothing_is_polled_and_poll_now_says_why(world, settings, server, source, obstacle):
    settings.WUNDERLAND_NEWS = obstacle != "news_off"
    configure(by=world.admin, paused=obstacle == "network_paused")
    news.switch_source(source, obstacle != "source_inactive", by=world.admin)
    with pytest.raises(Refusal) as refusal:
        news.poll_soon(source, by=world.admin)
    world.settle()
    assert (refusal.value.code, server.requests) == (obstacle, [])


def test_a_source_deleted_during_its_poll_stores_nothing(world, server, source):
    commit = polling.poll()
    news.remove_source(source, by=world.admin)
    commit()
    assert (len(server.requests), titles()) == (1, [])


def test_the_semantic_scholar_key_goes_only_to_semantic_scholar(settings, server, source, poll):
    settings.SEMANTIC_SCHOLAR_API_KEY = "secret"
    poll(source)
    assert "x-api-key" not in server.requests[0].headers
    keyed = [name for name, url, *_ in news.DEFAULT_SOURCES if polling.request_headers(url)]
    assert keyed == ["SemanticScholar"]
    assert polling.request_headers("https://api.semanticscholar.org.example/") == {}


def test_semantic_scholar_brings_new_papers_as_time_passes(world, time, server, source, poll, monkeypatch):
    days = {"Classic": -4000, "This week": -3, "Next month": 30}
    dates = {title: str((clock.now() + timedelta(days=day)).date()) for title, day in days.items()}

    def search(request):
        first, last = request.query.get("publicationDateOrYear", "0:9").split(":")
        found = [title for title, date in dates.items() if first <= date <= last]
        return {"total": len(found), "offset": 0, "data": [{"paperId": found[0], "title": found[0]}]}

    fetch, server.routes["/graph/v1/paper/search"] = polling.fetch, search
    monkeypatch.setattr(
        polling, "fetch", lambda url, **options: fetch(server.url + url[url.index("/graph") :], **options)
    )
    source.url = news.DEFAULT_SOURCES[2][1]
    source.save()
    poll(source)
    time.advance(31 * 86_400)
    poll(source)
    assert sorted(titles()) == ["Next month", "This week"]


@pytest.mark.parametrize("dates", ["&year=2020-", "&publicationDateOrYear=2020-06"])
def test_a_search_that_names_dates_keeps_them(dates):
    url = news.DEFAULT_SOURCES[2][1] + dates
    assert polling.request_url(url) == url


def test_default_sources_ask_as_their_services_document():
    hn, arxiv, scholar = parts = [urlsplit(url) for _, url, *_ in news.DEFAULT_SOURCES]
    assert [f"{part.scheme}://{part.netloc}{part.path}" for part in parts] == [
        "https://hn.algolia.com/api/v1/search",
        "https://export.arxiv.org/api/query",
        "https://api.semanticscholar.org/graph/v1/paper/search",
    ]
    assert parse_qs(hn.query) == {"tags": ["front_page"], "hitsPerPage": ["30"]}
    assert parse_qs(arxiv.query) == {
        "search_query": ["cat:cs.AI OR cat:cs.LO OR cat:cs.CY"],
        "sortBy": ["submittedDate"],
        "sortOrder": ["descending"],
        "max_results": ["30"],
    }
    asked = parse_qs(scholar.query)
    assert asked["query"] and int(asked["limit"][0]) <= 100
    assert asked["fields"] == ["title,abstract,url,year,authors,externalIds,publicationDate"]


def test_a_new_interval_applies_at_once_and_is_at_most_a_year(world, source, poll):
    def wait_with(minutes):
        changed = news.update_source(source, by=world.admin, interval_minutes=minutes)
        return (Source.objects.get(pk=changed.pk).next_poll_at - clock.now()) / timedelta(minutes=1)

    poll(source)
    assert [wait_with(5), wait_with(600)] == [5, 600]
    with pytest.raises(Refusal, match="a year"):
        wait_with(10**9)
    news.poll_soon(source, by=world.admin)
    assert wait_with(60) == 0


@pytest.mark.parametrize("step", ["parse_news", "ingest"])
def test_a_feed_that_breaks_a_reader_is_named_and_the_others_are_polled(
    world, server, source, poll, monkeypatch, step
):
    real, calls = getattr(polling, step), []

    def breaks_once(*given, **named):
        calls.append(real(*given, **named))
        if len(calls) == 1:
            raise RecursionError
        return calls[-1]

    monkeypatch.setattr(polling, step, breaks_once)
    other = news.add_source("Other", f"{server.url}/feed?other", by=world.admin)
    poll(source), poll(other)
    assert "could not be read (RecursionError)" in source.last_error
    assert (source.stimuli.count(), other.stimuli.count(), other.last_error) == (0, 2, "")
