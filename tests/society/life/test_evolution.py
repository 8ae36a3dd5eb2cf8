import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from citizens.actions import evolution
from citizens.actions.seeds import update_seed
from citizens.models import Evolution
from citizens.personality import Action
from citizens.personality.evolution import BOUND, RATE, Habits
from citizens.queries import growth_of
from runtime.models import Network
from runtime.transactions import write
from society import open_network
from society.life.browsing.batch import run_session, run_sessions
from society.models import Session
from tests.rules import fresh, refused
from tests.society.web.owners.test_citizens import filled

BACKEND = "django.contrib.auth.backends.ModelBackend"
AVERAGE = Habits(upvoting=0.5, skipping=0.5)
HALVES = {"agreeableness": 0.5, "honesty_humility": 0.5}


def upvote_everything(citizen, ticks):
    for _ in range(ticks):
        with write():
            evolution.tick([(fresh(citizen), [(Action.UPVOTE, False)] * 30)], AVERAGE)
    return fresh(citizen)


@pytest.fixture
def ada(world):
    """Its agreeableness and honesty have drifted from 0.5 to 0.53."""
    return upvote_everything(world.citizen("Ada", owner=world.alice, traits=HALVES, evolves=True), 10)


@pytest.fixture
def shelf(world):
    """Thirty posts, in a network whose readers have skipped everything so far."""
    authors = [world.citizen() for _ in range(3)]
    Session.objects.create(citizen=authors[0], posts_read=1, log=[[], *[[1, 0, 0, 0, []]] * 1000])
    return [world.post(author) for author in authors for _ in range(10)]


def queries_of_a_batch(citizens):
    with CaptureQueriesContext(connection) as made:
        run_sessions([citizen.pk for citizen in citizens], Network.current())
    return [query["sql"] for query in made]


def test_only_a_session_that_read_something_is_a_tick(world, shelf):
    reader = world.citizen(evolves=True, traits={"extraversion": 0.9})
    start, ticks = reader.traits, 0
    while run_session(reader).posts_read:
        ticks += 1
    assert growth_of(reader).interactions == len(shelf) and growth_of(reader).baseline == start
    assert fresh(reader).traits.extraversion == pytest.approx(0.9 + ticks * RATE)


def test_evolution_is_off_at_first_and_then_costs_no_query(world, shelf):
    reader = world.citizen(traits={"extraversion": 0.9})
    assert not [sql for sql in queries_of_a_batch([reader]) if "evolution" in sql]
    assert fresh(reader).traits == reader.traits


def test_a_batch_stores_its_drift_in_two_queries_however_many_evolve(world, shelf):
    made = queries_of_a_batch([world.citizen(evolves=True) for _ in range(8)])
    assert (len([sql for sql in made if "citizens_evolution" in sql]), Evolution.objects.count()) == (2, 8)


def test_switching_off_freezes_and_a_reset_returns_to_the_baseline(world, ada, shelf):
    drifted = ada.traits
    update_seed(ada.seed, by=world.alice, evolves=False)
    assert run_session(ada).posts_read and fresh(ada).traits == drifted
    with refused("forbidden"):
        evolution.reset_traits(ada, by=world.bob)
    evolution.reset_traits(ada, by=world.alice)
    assert (ada.traits.agreeableness, growth_of(ada).interactions, ada.evolves) == (0.5, 0, False)


def test_an_owners_edit_sets_the_baseline_of_that_trait_alone(world, ada):
    update_seed(ada.seed, by=world.alice, traits={"agreeableness": 0.2})
    traits = upvote_everything(ada, 60).traits
    assert (traits.agreeableness, traits.honesty_humility) == pytest.approx((0.2 + BOUND, 0.5 + BOUND))


def test_drift_while_the_edit_page_is_open_is_no_edit(world, ada, client):
    client.force_login(world.alice, backend=BACKEND)
    shown = filled(client.get("/citizens/ada/edit"))
    drifted = upvote_everything(ada, 10).traits
    assert client.post("/citizens/ada/edit", shown | {"openness": 0.11}).status_code == 302
    assert fresh(ada).traits == drifted._replace(openness=0.11) and fresh(ada).evolves
    assert (growth_of(ada).baseline.agreeableness, growth_of(ada).baseline.openness) == (0.5, 0.11)


def test_drift_while_admins_form_is_open_is_no_edit(world, ada, client):
    client.force_login(world.admin, backend=BACKEND)
    address = f"/admin/citizens/seed/{ada.seed_id}/change/"
    inputs = BeautifulSoup(client.get(address).text, "html.parser").select("#seed_form input[value]")
    drifted = upvote_everything(ada, 10).traits
    shown = {field["name"]: field["value"] for field in inputs if field["type"] != "submit"}
    assert client.post(address, shown | {"bio": "New."}).status_code == 302
    assert (fresh(ada).traits, growth_of(ada).baseline.agreeableness) == (drifted, 0.5)
    client.post(f"/admin/citizens/citizen/do/reset_traits/?ids={ada.pk}", {"confirmed": "yes"})
    assert fresh(ada).traits.agreeableness == 0.5


def test_the_page_charts_the_drift_until_its_owner_resets_it(world, ada, client):
    client.force_login(world.alice, backend=BACKEND)
    row = BeautifulSoup(client.get("/citizens/ada").text, "html.parser").select("#drift dd")[3]
    bar = row.select("rect")[1]
    assert (row.get_text(), bar["x"], bar["width"]) == ("+0.030", "50.0%", "10.0%")
    assert "Reset its traits" in client.get("/citizens/ada/edit").text
    assert "Reset its traits" not in client.post("/citizens/ada/reset", follow=True).text
    assert fresh(ada).traits.agreeableness == 0.5


def test_both_apis_show_switch_and_reset_it(world, ada, api):
    assert api().get("citizens/ada/evolution")["drift"]["agreeableness"] == pytest.approx(0.03)
    assert api(world.alice).patch("citizens/ada", {"evolves": False})["evolves"] is False
    assert set(api(world.alice).post("citizens/ada/evolution/reset")["drift"].values()) == {0}
    citizens = open_network().citizens
    assert citizens.update("ada", evolves=True).evolves
    upvote_everything(ada, 1)
    assert citizens.evolution("ada").interactions == 30
    assert citizens.reset_traits("ada").interactions == 0
