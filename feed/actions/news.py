"""Sources, and turning their items into stimuli."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from django.conf import settings

from accounts.access import require_staff
from accounts.models import User
from citizens.actions.life import MAX_TOPICS, clean_topics
from feed import search
from feed.models import Source, Stimulus
from feed.news.item import NewsItem
from feed.news.opml import ListedFeed
from feed.news.text import shorten, web_link
from runtime import clock, hooks
from runtime.live.events import emit
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_name, save_valid, storable

SOURCE_SETTINGS = ("name", "url", "categories", "is_active", "interval_minutes")
LONGEST_INTERVAL = 525_600
NEWS_IS_OFF = "No source is polled, because WUNDERLAND_NEWS is off."
DEFAULT_SOURCES = [
    ("HackerNews", "https://hn.algolia.com/api/v1/search?tags=front_page&hitsPerPage=30", ["tech"], 20),
    (
        "arXiv-CS",
        "https://export.arxiv.org/api/query?search_query=cat:cs.AI+OR+cat:cs.LO+OR+cat:cs.CY"
        "&sortBy=submittedDate&sortOrder=descending&max_results=30",
        ["research"],
        720,
    ),
    (
        "SemanticScholar",
        "https://api.semanticscholar.org/graph/v1/paper/search?query=artificial+intelligence+agents&limit=20"
        "&fields=title,abstract,url,year,authors,externalIds,publicationDate",
        ["research"],
        720,
    ),
]


def create_default_sources() -> None:
    for name, url, categories, minutes in DEFAULT_SOURCES:
        Source.objects.create(name=name, url=url, categories=categories, interval_minutes=minutes)


@write()
def add_source(
    name: str, url: str, *, by: User, categories: Iterable[str] = (), interval_minutes: int = 30
) -> Source:
    source = Source(name=name, url=url, categories=categories, interval_minutes=interval_minutes)
    save_source(source, by=by)
    return source


@write()
def save_source(source: Source, *, by: User) -> None:
    """Staff only, since a source may be on a private address."""
    require_staff(by)
    source.name = clean_name("name", source.name, 100)
    source.url = storable(source.url)
    source.categories = clean_topics(source.categories or (), "categories")
    before = Source.objects.filter(pk=source.pk).first()
    if before and before.url != source.url:
        source.etag = source.last_modified = source.last_error = ""
        source.failures, source.next_poll_at = 0, clock.now()
    save_valid(source)
    if before is None or before.interval_minutes != source.interval_minutes:
        _apply_interval(source)


def _apply_interval(source: Source) -> None:
    """A poll that is due stays due, and a failing source keeps its back-off."""
    if source.interval_minutes > LONGEST_INTERVAL:
        raise InvalidField("interval_minutes", f"at most {LONGEST_INTERVAL:,}, which is a year.")
    if source.last_polled_at and not source.failures and source.next_poll_at > clock.now():
        source.next_poll_at = source.last_polled_at + timedelta(minutes=source.interval_minutes)
        source.save(update_fields=["next_poll_at"])


@write()
def update_source(source: Source, *, by: User, **changes: object) -> Source:
    """Change any of `SOURCE_SETTINGS`."""
    if unknown := sorted(set(changes) - set(SOURCE_SETTINGS)):
        raise InvalidField(unknown[0], "this is not a setting of a source.")
    edited = Source.objects.get(pk=source.pk)
    for name, value in changes.items():
        setattr(edited, name, value)
    save_source(edited, by=by)
    return edited


class Imported(NamedTuple):
    added: int
    known: int
    unusable: list[str]


@write()
def import_sources(feeds: Iterable[ListedFeed], *, by: User) -> Imported:
    """Add the feeds that are not sources yet. Names and categories are cut to fit."""
    require_staff(by)
    addresses = {_place(url) for url in Source.objects.values_list("url", flat=True)}
    added, known, unusable = 0, 0, []
    for feed in feeds:
        url, name = web_link(feed.url), shorten(feed.title or _site(feed.url), 100)
        if not url:
            unusable.append(name)
        elif _place(url) in addresses:
            known += 1
        else:
            add_source(name, url, by=by, categories=[shorten(c, 60) for c in feed.categories[:MAX_TOPICS]])
            addresses.add(_place(url))
            added += 1
    return Imported(added, known, unusable)


def _site(url: str) -> str:
    """A source's name is public, and the rest of a private feed's address is its password."""
    return re.split("[/?#]", url.split("://", 1)[-1])[0].rpartition("@")[2] or "An untitled feed"


def _place(url: str) -> str:
    """The same over http and https."""
    return url.partition("://")[2]


@write()
def switch_source(source: Source, active: bool, *, by: User) -> None:
    require_staff(by)
    Source.objects.filter(pk=source.pk).update(is_active=active)


@write()
def remove_source(source: Source, *, by: User) -> None:
    """Its items stay, under its name."""
    require_staff(by)
    Source.objects.filter(pk=source.pk).delete()


@write()
def poll_soon(source: Source, *, by: User) -> None:
    """Refused when nothing would come of it."""
    require_staff(by)
    if not settings.WUNDERLAND_NEWS:
        raise Refusal("news_off", NEWS_IS_OFF, status=409)
    Network.current().require_running()
    if not Source.objects.filter(pk=source.pk, is_active=True).exists():
        raise Refusal("source_inactive", "This source is switched off.", status=409)
    Source.objects.filter(pk=source.pk).update(next_poll_at=clock.now())


@write()
def ingest(items: Sequence[NewsItem], *, source: Source | None = None, source_name: str = "") -> int:
    """Store the items that are new and have some text, and return how many those were.

    An item is known by its own identity, or as the same link under the same title from another source.
    """
    fresh = []
    # Oldest first, so that a source's first item, usually its newest, has the highest id.
    candidates = (
        _stimulus(item, source, source_name) for item in reversed(items) if item.title or item.summary
    )
    seen: set[str] = set()
    while batch := list(islice(candidates, 400)):
        digests, links = [s.digest for s in batch], [s.link_digest for s in batch if s.link_digest]
        seen.update(
            Stimulus.objects.exclude(digest="").filter(digest__in=digests).values_list("digest", flat=True)
        )
        seen.update(Stimulus.objects.filter(link_digest__in=links).values_list("link_digest", flat=True))
        for stimulus in batch:
            if stimulus.digest not in seen and stimulus.link_digest not in seen:
                seen.update(filter(None, [stimulus.digest, stimulus.link_digest]))
                fresh.append(stimulus)
    if fresh:
        Stimulus.objects.bulk_create(fresh, batch_size=200)
        search.index(*fresh)
        emit("news")
        hooks.route_news()
    return len(fresh)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _stimulus(item: NewsItem, source: Source | None, source_name: str) -> Stimulus:
    now = clock.now()
    return Stimulus(
        kind=Stimulus.Kind.NEWS,
        digest=_digest(item.key),
        link_digest=_digest(f"{item.link} {item.title.casefold()}") if item.link and item.title else "",
        title=storable(item.title),
        body=storable(item.summary),
        url=storable(item.link),
        tags=[storable(tag) for tag in (*item.tags, *(source.categories if source else ()))],
        source=source,
        source_name=source.name if source else storable(source_name)[:100],
        published_at=min(item.published or now, now),
    )
