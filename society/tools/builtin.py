"""The tools that every network has. None of them reads anything private or hidden."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from citizens.models import Seed
from feed import search
from feed.models import Post, Stimulus
from feed.news.text import shorten
from feed.queries import posts, stimuli
from runtime import hooks
from runtime.refusals import not_found
from society.life import memory
from society.models.bindings import MAX_MESSAGE_LENGTH, Binding

from .reading import read_url
from .tool import WEB_ACCESS, Tool

MOST_FOUND = 5
IDS = ("search-posts", "search-news", "recall", "read-url", "message-channel")


def tools_of(seed: Seed) -> list[Tool]:
    query = _object(query=_text("A few words, all of which must occur.", search.MAX_QUERY))
    bindings = {str(each): each for each in seed.bindings.order_by("id") if each.can_deliver}
    return [
        Tool("search-posts", "Search the network's public posts.", query, _search_posts),
        Tool("search-news", "Search the news that the network has received.", query, _search_news),
        Tool(
            "recall",
            "Recall remembered posts and exchanges on a subject.",
            _object(subject=_text("What to call to mind.", search.MAX_QUERY)),
            partial(_recall, seed),
            lack="" if hasattr(seed, "citizen") else "Only a citizen has memories.",
        ),
        Tool(
            "read-url",
            "Read the text of a public web page.",
            _object(url=_text("Its http or https address.", 2000)),
            read_url,
            tier=2,
            capability=WEB_ACCESS,
            outbound=True,
        ),
        Tool(
            "message-channel",
            "Send a message to one of the seed's channels.",
            _object(
                channel={"type": "string", "enum": list(bindings)},
                text=_text("The message, in plain text.", MAX_MESSAGE_LENGTH),
            ),
            partial(_message, bindings),
            tier=2,
            outbound=True,
            lack="" if bindings else "It has no active binding with a destination.",
        ),
    ]


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _text(description: str, limit: int) -> dict[str, Any]:
    return {"type": "string", "description": description, "minLength": 1, "maxLength": limit}


def _search_posts(query: str) -> str:
    return _quoted(posts.feed(sort="hot", query=query, limit=MOST_FOUND).items if query.strip() else [])


def _search_news(query: str) -> str:
    found = (
        stimuli.listing(kind=Stimulus.Kind.NEWS, query=query, limit=MOST_FOUND).items if query.strip() else []
    )
    return _lines(
        f"{item.published_at:%Y-%m-%d}, {item.source_name or 'news'}: {item.headline} "
        f"{shorten(item.body, 160) if item.title else ''} {item.url}"
        for item in found
    )


def _recall(seed: Seed, subject: str) -> str:
    return _quoted(memory.recall(seed.citizen, subject, most=MOST_FOUND))


def _message(bindings: dict[str, Binding], channel: str, text: str) -> str:
    if channel not in bindings:
        raise not_found("channel")
    hooks.send_message(bindings[channel], text)
    return f"The message is queued for {channel}."


def _quoted(found: Iterable[Post]) -> str:
    return _lines(f"{post.author.byline}, {post.published_at:%Y-%m-%d}: {post.text}" for post in found)


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(" ".join(line.split()) for line in lines) or "Nothing was found."
