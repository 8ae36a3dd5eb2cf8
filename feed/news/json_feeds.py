"""JSON Feed, and the replies of Hacker News and Semantic Scholar. Any field may be absent or of any type."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from .item import NewsItem, keyed, news_item
from .keys import Marks, service_key
from .refusals import MAX_ITEMS, not_a_feed, source_error, too_deep, too_many_items
from .text import from_html, plain, web_link

Record = dict[str, Any]


def read_json(body: bytes, url: str) -> list[NewsItem]:
    match _load(body):
        case None | {"id": int(), "deleted": True} | {"id": int(), "dead": True}:
            return []  # how Hacker News reports an item that is gone
        case {"items": list(entries), "version": str(version)} as feed if "jsonfeed.org" in version:
            home = plain(feed.get("home_page_url"))
            base = web_link(url) or web_link(feed.get("feed_url")) or web_link(home)
            read = [_feed_entry(entry, base) for entry in _records(entries)]
            return keyed(read, home=home, feed_title=plain(feed.get("title")))
        case {"hits": list(hits)}:
            return [_algolia_hit(hit) for hit in _records(hits, having="objectID")]
        case {"id": int(), "type": "story" | "job" | "poll" | "comment" | "pollopt"} as item:
            return [_firebase_item(item)]
        case {"total": int() | str(), "data": list(papers)} | {"offset": int(), "data": list(papers)}:
            return [_paper(paper) for paper in _records(papers, having="paperId")]
        case {"total": 0}:
            return []
        case {"error": str(complaint)} | {"message": str(complaint)}:
            raise source_error("The source", plain(complaint))
    raise not_a_feed()


def _load(body: bytes) -> Any:
    try:
        return json.loads(body, strict=False)
    except RecursionError:
        raise too_deep() from None
    except UnicodeDecodeError:
        raise not_a_feed("its JSON is not saved as UTF-8") from None
    except json.JSONDecodeError as error:
        raise not_a_feed(f"its JSON is damaged at line {error.lineno}, column {error.colno}") from None
    except ValueError:
        raise not_a_feed("its JSON holds a number with too many digits") from None


def _records(values: list[object], having: str = "") -> list[Record]:
    """A list in which nothing has the expected shape came from some other service."""
    if len(values) > MAX_ITEMS:
        raise too_many_items()
    records = [
        value for value in values if isinstance(value, dict) and (not having or _id(value.get(having)))
    ]
    if values and not records:
        raise not_a_feed()
    return records


def _feed_entry(entry: Record, base: str) -> tuple[Marks, NewsItem]:
    title, link = plain(entry.get("title")), plain(entry.get("url")) or plain(entry.get("external_url"))
    summary = (
        plain(entry.get("summary"))
        or plain(entry.get("content_text"))
        or from_html(entry.get("content_html"))
    )
    marks = Marks(_id(entry.get("id")), link, f"{title} {summary}")
    published = _date(entry.get("date_published")) or _date(entry.get("date_modified"))
    return marks, news_item("", title, summary, web_link(link, base), published, _list(entry.get("tags")))


def _algolia_hit(hit: Record) -> NewsItem:
    text = hit.get("story_text") or hit.get("comment_text")
    published = _date(hit.get("created_at_i")) or _date(hit.get("created_at"))
    return _story(_id(hit["objectID"]), plain(hit.get("title")), text, hit.get("url"), published)


def _firebase_item(item: Record) -> NewsItem:
    title = from_html(item.get("title"))
    return _story(_id(item["id"]), title, item.get("text"), item.get("url"), _date(item.get("time")))


def _story(number: str, title: str, text: object, url: object, published: datetime | None) -> NewsItem:
    link = web_link(url) or web_link(f"https://news.ycombinator.com/item?id={number}")
    return news_item(service_key("hn", number), title, from_html(text), link, published)


def _paper(paper: Record) -> NewsItem:
    identifier, others = _id(paper["paperId"]), paper.get("externalIds")
    preprint = plain(others.get("ArXiv")) if isinstance(others, dict) else ""
    fields = [
        field.get("category") for field in _list(paper.get("s2FieldsOfStudy")) if isinstance(field, dict)
    ]
    return news_item(
        service_key("arxiv", preprint) if preprint else service_key("s2", identifier),
        plain(paper.get("title")),
        plain(paper.get("abstract")),
        web_link(paper.get("url")) or web_link(f"https://www.semanticscholar.org/paper/{identifier}"),
        _date(paper.get("publicationDate")),
        _list(paper.get("fieldsOfStudy")) + fields,
    )


def _id(value: object) -> str:
    return str(value) if isinstance(value, int | float) else plain(value)


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _date(value: object) -> datetime | None:
    """From Unix seconds or ISO 8601. A time without a zone is taken as UTC."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float) and not isinstance(value, bool):
            return datetime.fromtimestamp(value, UTC)
        moment = datetime.fromisoformat(plain(value).upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
