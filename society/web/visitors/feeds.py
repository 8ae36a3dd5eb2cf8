"""A list of posts as the world, an enclave and a citizen's page all show it: see `parts/feed.html`."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from citizens import queries as citizens
from citizens.models import Citizen
from enclaves import queries as enclaves
from enclaves.models import Enclave
from feed.models import Debate
from feed.queries import posts
from feed.ranking import SORTS
from runtime.pages import wants_fragment
from runtime.validation import InvalidField

from . import cards

PAGE_SIZE = 20
FILTERS = ("sort", "q", "enclave", "min_level", "replies", "as", "outside")


def asked_for(
    request: HttpRequest, *, enclave: Enclave | None = None, author: Citizen | None = None
) -> dict[str, Any]:
    """The arguments of `posts.feed`, from the `FILTERS` in the address."""
    asked, level = request.GET, request.GET.get("min_level", "")
    if level not in ("", *"123456"):
        raise InvalidField("min_level", "a level is from 1 to 6.")
    return {
        "sort": asked.get("sort") or "new",
        "author": author,
        "enclave": enclave or (enclaves.by_name(asked["enclave"]) if asked.get("enclave") else None),
        "min_level": int(level) if level else None,
        "query": asked.get("q", "").strip(),
        "replies": asked.get("replies") != "no",
        "outside": {"only": True, "no": False}.get(asked.get("outside", "")),
        "seen_by": citizens.by_handle(asked["as"]) if asked.get("as") else None,
    }


def filters_of(request: HttpRequest) -> str:
    """To end another address with, so that it has the same ones."""
    kept = {name: request.GET[name] for name in FILTERS if request.GET.get(name)}
    return f"?{urlencode(kept)}" if kept else ""


def feed_context(
    request: HttpRequest,
    *,
    enclave: Enclave | None = None,
    author: Citizen | None = None,
    debate: Debate | None = None,
) -> dict[str, Any]:
    wanted, cursor = asked_for(request, enclave=enclave, author=author), request.GET.get("cursor")
    page = posts.feed(**wanted, debate=debate, cursor=cursor, limit=PAGE_SIZE, columns=cards.VERSION)
    sort, query, level, replies = (wanted[name] for name in ("sort", "query", "min_level", "replies"))
    eyes = wanted["seen_by"]
    followed = [*eyes.following.values_list("followed", flat=True), 0] if eyes else []
    return {
        "page": page,
        "seen_by": eyes,
        "cards": cards.cards(page.items),
        "sorts": SORTS,
        "sort": sort,
        "query": query,
        "min_level": str(level or ""),
        "replies": replies,
        "filters": filters_of(request),
        "outside": {True: "only", False: "no"}.get(wanted["outside"], ""),
        "filtered": bool(
            query or level or wanted["outside"] is not None or wanted["enclave"] != enclave or not replies
        ),
        "live": "newest" if sort == "new" and not query and not cursor else "",
        "live_enclave": wanted["enclave"].pk if wanted["enclave"] else "",
        "live_author": author.pk if author else " ".join(map(str, followed)),
        "live_debate": debate.pk if debate else "",
    }


def next_page(request: HttpRequest, context: dict[str, Any]) -> HttpResponse | None:
    """The answer to endless scrolling, if that is what the request is."""
    scrolling = wants_fragment(request) and "cursor" in request.GET
    return render(request, "parts/post_page.html", context) if scrolling else None
