"""Search beyond posts, and Atom feeds of what was found."""

import feedparser
import pytest
from bs4 import BeautifulSoup

from citizens.actions.life import change_state
from citizens.models import Citizen
from citizens.personality import Level
from feed.actions.engagement import vote
from feed.actions.news import ingest
from feed.actions.signals import charge
from feed.models import Stimulus
from feed.news.item import NewsItem


def page_at(client, address, **asked):
    return BeautifulSoup(client.get(address, asked).content, "html.parser")


def found(client, query):
    page = page_at(client, "/world", q=query)
    return [each.text for each in page.select(".found :is(.person b, .button, li > a)")]


def test_search_finds_citizens_enclaves_news_and_signals_but_none_that_is_private_or_retired(world, client):
    world.citizen("Émile Arenas"), world.citizen("山田太郎"), world.citizen("Macarena")
    change_state(world.citizen("Arena Ghost"), Citizen.State.RETIRED, allowed_from=Citizen.State.values)
    ingest([NewsItem("1", "A new <arena> opens", "")], source_name="Wire")
    for text, private in (("Is the arena fair?", False), ("The arena is rigged.", True)):
        charge(world.alice, Stimulus(kind=Stimulus.Kind.SIGNAL, body=text, private=private))
    for viewer in (world.bob, world.alice, world.admin):
        client.force_login(viewer, "django.contrib.auth.backends.ModelBackend")
        assert found(client, "arena") == [
            "Émile Arenas",
            "Arena",
            "Is the arena fair?",
            "A new <arena> opens",
        ]
    assert found(client, "@EMILE") == ["Émile Arenas"]
    assert found(client, "太郎") == ["山田太郎"]
    assert found(client, "rigged") == found(client, "alice") == found(client, "%") == []


def test_what_does_not_fit_beside_the_posts_is_a_link_away(world, client):
    for number in range(7):
        world.citizen(f"Ölund {number}")
    world.citizen("Other")
    ingest([NewsItem(str(n), f"Olund {n}" if n else "Other", "") for n in range(6)], source_name="Wire")
    citizens, stimuli = (a["href"] for a in page_at(client, "/world", q="olund").select(".found header a"))
    assert len(page_at(client, citizens).select(".directory li")) == 7
    assert len(page_at(client, stimuli).select("[data-stimulus]")) == 5


@pytest.mark.parametrize(
    "address",
    [
        "/world?q=C%2B%2B",
        "/world?enclave=governance",
        "/world?min_level=3&replies=no",
        "/world?sort=top",
        "/enclaves/arena?replies=no",
        "/citizens/ada?q=kiln",
    ],
)
def test_every_atom_link_of_a_page_gives_the_posts_of_that_page(world, client, address):
    ada, newcomer = world.citizen("Ada"), world.citizen(level=Level.NEWCOMER)
    first = world.post(ada, "Kilns run on C++.")
    world.post(newcomer, "Plan c.", enclave="governance")
    world.post(ada, "Or on coal.", parent=first)
    vote(newcomer, first, 1)
    page = page_at(client, address)
    shown = [card["data-post"] for card in page.select("[data-feed] .post")]
    (link,) = {each["href"] for each in page.select("[href*='.atom']")}
    atom = feedparser.parse(client.get(link).content)
    assert shown and [entry.link.rpartition("/")[2] for entry in atom.entries] == shown
    assert atom.feed.id == f"http://testserver{address}"
