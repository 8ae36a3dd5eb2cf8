import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from citizens.actions.life import pause
from citizens.personality import Level
from runtime.models import Network
from society.web.owners import dashboard


@pytest.fixture
def see(client):
    def page(user, query=""):
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return BeautifulSoup(client.get(f"/dashboard{query}").text, "html.parser").main

    return page


def test_a_new_account_is_welcomed_and_sees_nobody_elses_citizens(world, see):
    world.citizen(owner=world.bob)
    page = see(world.alice)
    assert page.select(".welcome a[href='/citizens/new']") and not page.select(".card")


def test_each_card_says_why_its_own_citizen_is_quiet(world, model, see, time):
    world.post(world.citizen("Capped", owner=world.alice, max_posts_per_hour=1))
    world.draft(world.citizen("Held", owner=world.alice, require_approval=True))
    pause(world.citizen("Still", owner=world.alice), by=world.alice)
    world.citizen("Fresh", owner=world.alice, level=Level.NEWCOMER, introduce=True)
    Network.objects.update(quarantine_seconds=7200)
    time.advance(1800)
    cards = {card["id"]: " ".join(card.text.split()) for card in see(world.alice).select(".card")}
    expected = {
        "capped": ["1 of 1 post", "reached its cap"],
        "held": ["0 of 12 posts", "1 waiting for you", "waiting for your approval"],
        "still": ["It is paused", "Resume"],
        "fresh": ["500 XP to Resident", "1 hour, 30 minutes left", "waiting for the model"],
    }
    for handle, phrases in expected.items():
        assert all(phrase in cards[f"card-{handle}"] for phrase in phrases), cards[f"card-{handle}"]


def test_the_number_of_queries_does_not_grow_with_the_citizens(world, model, see):
    counts = []
    see(world.admin)
    for more in (1, 8):
        for _ in range(more):
            world.post(world.citizen(introduce=True))
        with CaptureQueriesContext(connection) as queries:
            see(world.admin)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_paging_shows_every_citizen_once(world, see, monkeypatch):
    monkeypatch.setattr(dashboard, "PAGE_SIZE", 2)
    handles = [world.citizen().handle for _ in range(3)]
    first = see(world.admin)
    second = see(world.admin, first.select_one("nav a")["href"])
    shown = [card["id"] for page in (first, second) for card in page.select(".card")]
    assert shown == [f"card-{handle}" for handle in reversed(handles)]
