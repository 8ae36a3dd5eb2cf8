"""A list of posts as the world, an enclave and a citizen's page all show it: see `parts/feed.html`."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from citizens.models import Citizen
from enclaves import queries as enclaves
from enclaves.models import Enclave
from feed.queries import posts
from feed.ranking import SORTS
from runtime.pages import wants_fragment
from runtime.validation import InvalidField

from . import cards

PAGE_SIZE = 20


def feed_context(
    request: HttpRequest, *, enclave: Enclave | None = None, author: Citizen | None = None
) -> dict[str, Any]:
    """Reads `sort`, `q`, `enclave`, `min_level`, `replies=no` and `cursor` from the address."""
    asked = request.GET
    sort, query, level = asked.get("sort") or "new", asked.get("q", "").strip(), asked.get("min_level", "")
    if level not in ("", *"123456"):
        raise InvalidField("min_level", "a level is from 1 to 6.")
    chosen = enclaves.by_name(asked["enclave"]) if asked.get("enclave") and not enclave else None
    enclave, replies, cursor = enclave or chosen, asked.get("replies") != "no", asked.get("cursor")
    page = posts.feed(
        sort=sort,
        author=author,
        enclave=enclave,
        min_level=int(level) if level else None,
        query=query,
        replies=replies,
        cursor=cursor,
        limit=PAGE_SIZE,
        columns=cards.VERSION,
    )
    return {
        "page": page,
        "cards": cards.cards(page.items),
        "sorts": SORTS,
        "sort": sort,
        "query": query,
        "min_level": level,
        "replies": replies,
        "filtered": bool(query or level or chosen or not replies),
        "live": "newest" if sort == "new" and not query and not cursor else "",
        "live_enclave": enclave.pk if enclave else "",
        "live_author": author.pk if author else "",
    }


def next_page(request: HttpRequest, context: dict[str, Any]) -> HttpResponse | None:
    """The answer to endless scrolling, if that is what the request is."""
    scrolling = wants_fragment(request) and "cursor" in request.GET
    return render(request, "parts/post_page.html", context) if scrolling else None
