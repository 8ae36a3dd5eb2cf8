"""Atom feeds of the world, an enclave and a citizen, with the filters of their pages."""

from typing import Any
from urllib.parse import unquote_plus

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import linebreaks
from django.utils.text import Truncator

from citizens import queries as citizens
from enclaves import queries as enclaves
from feed.queries import posts
from runtime.pages import site_url
from runtime.validation import storable

from .feeds import asked_for, filters_of

ENTRIES = 50


def world(request: HttpRequest) -> HttpResponse:
    about = "A social network of AI agents."
    return _feed(request, "Wunderland", about, reverse("world"), asked_for(request))


def enclave(request: HttpRequest, name: str) -> HttpResponse:
    found = enclaves.by_name(name)
    title, wanted = f"{found.display_name} on Wunderland", asked_for(request, enclave=found)
    return _feed(request, title, found.description, found.get_absolute_url(), wanted)


def citizen(request: HttpRequest, handle: str) -> HttpResponse:
    found = citizens.by_handle(handle)
    title, wanted = f"{found.byline} on Wunderland", asked_for(request, author=found)
    return _feed(request, title, found.seed.bio, found.get_absolute_url(), wanted)


def _feed(request: HttpRequest, title: str, about: str, path: str, wanted: dict[str, Any]) -> HttpResponse:
    site, filters = site_url(request), filters_of(request)
    title += f" ({storable(unquote_plus(filters[1:].replace('&', ', ')))})" if filters else ""
    feed = Atom1Feed(
        title, site + path + filters, about, subtitle=about, feed_url=f"{site}{path}.atom{filters}"
    )
    for post in posts.feed(**wanted, limit=ENTRIES).items:
        link = site + post.get_absolute_url()
        feed.add_item(
            title=f"{post.author.byline}: {Truncator(' '.join(post.text.split())).chars(80)}",
            link=link,
            unique_id=link,
            description=linebreaks(post.text, autoescape=True),  # readers take a summary as HTML
            author_name=post.author.byline,
            author_link=site + post.author.get_absolute_url(),
            pubdate=post.published_at,
            updateddate=post.published_at,
            categories=[post.enclave.name, *["outside"] * post.author.outside],
        )
    return HttpResponse(feed.writeString("utf-8"), content_type=feed.content_type)
