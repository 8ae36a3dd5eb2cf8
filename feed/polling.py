"""Asking sources for news, politely."""

import logging
import re
import time
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import OperationalError
from django.db.models import QuerySet

from runtime import clock, jobs
from runtime.http import FetchError, Reply, fetch
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import storable

from .actions.news import LONGEST_INTERVAL, ingest
from .models import Source
from .news.item import NewsItem
from .news.parsing import parse_news

logger = logging.getLogger(__name__)

SITE_GAP_SECONDS = 3
"""Between two requests to one site. arXiv asks for this, across all its hosts."""
FIRST_RETRY_SECONDS = 120
LONGEST_RETRY_SECONDS = 6 * 3600
RECENT_PAPERS = timedelta(days=14)
_PAPER_SEARCH = re.compile(r"https://api\.semanticscholar\.org/graph/v1/paper/search(/bulk)?/?\?", re.I)


def due_sources() -> QuerySet[Source]:
    if not settings.WUNDERLAND_NEWS:
        return Source.objects.none()
    return Source.objects.filter(is_active=True, next_poll_at__lte=clock.now())


def request_url(url: str) -> str:
    """Semantic Scholar ranks the papers of all time, so a search that names no dates is given recent ones."""
    if not _PAPER_SEARCH.match(url) or re.search("[?&](year|publicationDateOrYear)=", url):
        return url
    today = clock.now().date()
    return f"{url.partition('#')[0]}&publicationDateOrYear={today - RECENT_PAPERS}:{today}"


def request_headers(url: str) -> dict[str, str]:
    wants_key = (
        url.lower().startswith("https://api.semanticscholar.org/") and settings.SEMANTIC_SCHOLAR_API_KEY
    )
    return {"x-api-key": settings.SEMANTIC_SCHOLAR_API_KEY} if wants_key else {}


def read_reply(reply: Reply) -> list[NewsItem]:
    """Raises a Refusal that gives the service's own explanation of an error, where it has one."""
    try:
        items = parse_news(reply.body, url=reply.url, content_type=reply.headers.get("content-type", ""))
    except Refusal as refusal:
        if reply.status == 200 or refusal.code == "source_error":
            raise
    else:
        if reply.status == 200:
            return items
    raise Refusal("source_error", f"The source answered with HTTP status {reply.status}.")


@jobs.slow("feed.poll", queue="network", lease_seconds=60)
def poll() -> jobs.Commit:
    """Poll the source that has waited longest."""
    source = due_sources().order_by("next_poll_at", "id").first()
    if source is None:
        return lambda: None
    if _site_was_just_asked(source):
        return lambda: _row(source).update(next_poll_at=clock.after(seconds=SITE_GAP_SECONDS))
    validators = {"if-none-match": source.etag, "if-modified-since": source.last_modified}
    headers = request_headers(source.url) | {name: value for name, value in validators.items() if value}
    wait = 0
    try:
        reply = fetch(request_url(source.url), headers=headers)
        wait = reply.retry_after or 0
        items = [] if reply.status == 304 else read_reply(reply)
    except (FetchError, Refusal) as error:
        return partial(_record_failure, source, str(error), wait)
    except Exception as error:
        return partial(_record_failure, source, _unforeseen(source, error), wait)

    def store() -> None:
        try:
            with write():
                _record_success(source, reply, items)
        except OperationalError:
            raise
        except Exception as error:
            _record_failure(source, _unforeseen(source, error), wait)

    return store


def _unforeseen(source: Source, error: Exception) -> str:
    """Were the job to fail instead, this source would stay first in line, and no other would be asked."""
    logger.error("The source %s could not be read", source.name, exc_info=error)
    return f"Its news could not be read ({type(error).__name__}). The server's log has the details."


def faults_of(sources: Sequence[Source]) -> dict[int, str]:
    """Ask each now, and store nothing. By id: what is wrong, or nothing."""
    faults: dict[int, str] = {}
    for number, source in enumerate(sources):
        if any(_site(earlier.url) == _site(source.url) for earlier in sources[:number]):
            time.sleep(SITE_GAP_SECONDS)
        try:
            read_reply(fetch(request_url(source.url), headers=request_headers(source.url)))
            faults[source.pk] = ""
        except (FetchError, Refusal) as error:
            faults[source.pk] = str(error)
        except Exception as error:
            faults[source.pk] = _unforeseen(source, error)
    return faults


def _row(source: Source) -> QuerySet[Source]:
    """Nothing, if an admin removed the source or changed its address during the call."""
    return Source.objects.filter(pk=source.pk, url=source.url)


def _site(url: str) -> list[str]:
    """Not by `urlsplit`: it raises for some addresses, and one such source would hold up all the others."""
    authority = re.split(r"[/?#]", url.partition("://")[2])[0]
    return authority.rpartition("@")[2].lower().split(".")[-2:]


def _site_was_just_asked(source: Source) -> bool:
    recent = Source.objects.filter(last_polled_at__gt=clock.ago(seconds=SITE_GAP_SECONDS))
    return any(_site(url) == _site(source.url) for url in recent.values_list("url", flat=True))


def _record_success(source: Source, reply: Reply, items: list[NewsItem]) -> None:
    def validator(header: str, old: str) -> str:
        value = reply.headers.get(header, old if reply.status == 304 else "")
        return value if value.isascii() and value.isprintable() else ""

    # An admin may have changed it during the call.
    minutes = _row(source).values_list("interval_minutes", flat=True).first()
    if minutes and _row(source).update(
        etag=validator("etag", source.etag),
        last_modified=validator("last-modified", source.last_modified),
        last_error="",
        failures=0,
        last_polled_at=clock.now(),
        next_poll_at=clock.after(minutes=min(minutes, LONGEST_INTERVAL)),
    ):
        ingest(items, source=source)


def _record_failure(source: Source, error: str, asked_seconds: int) -> None:
    backoff = min(FIRST_RETRY_SECONDS * 2 ** min(source.failures, 10), LONGEST_RETRY_SECONDS)
    _row(source).update(
        last_error=storable(error)[:500],
        failures=source.failures + 1,
        last_polled_at=clock.now(),
        next_poll_at=clock.now() + timedelta(seconds=max(backoff, min(asked_seconds, 7 * 86_400))),
    )
