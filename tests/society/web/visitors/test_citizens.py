import pytest
from bs4 import BeautifulSoup

from citizens.actions.life import change_state
from citizens.actions.moods import set_mood
from citizens.actions.standing import grant_xp
from citizens.models import Citizen, Seed
from citizens.personality import Level, Pad, Traits, baseline
from feed.actions.signals import send_signal
from moderation.actions.oversight import hide_post
from runtime.models import Network
from society.life.browsing.batch import run_session
from society.web.visitors.charts import radar
from tests.society.web.reading import HTMX, MARKUP, queries_for, read, texts


def test_the_directory_ranks_by_xp_or_lists_the_newest_and_leaves_out_the_retired(world, client):
    world.citizen("Old", level=Level.INFLUENCER)
    world.citizen("Young", level=Level.NEWCOMER)
    change_state(world.citizen("Gone"), "retired", allowed_from=["active"])
    assert texts(read(client, "/citizens"), ".directory b") == ["Old", "Young"]
    assert texts(read(client, "/citizens?order=new"), ".directory b") == ["Young", "Old"]


@pytest.mark.parametrize(("query", "found"), [("LOVE", 1), ("@ada-l", 1), ("%", 0), ("\0", 2), (MARKUP, 0)])
def test_the_directory_is_searched_by_name_or_handle(world, client, query, found):
    world.citizen("Ada Lovelace")
    world.citizen("Grace")
    page = read(client, "/citizens", data={"q": query})
    assert len(page.select(".directory b")) == found
    assert not page.select("main script")


def test_ranks_run_on_across_pages_at_a_fixed_number_of_queries(world, client):
    world.citizen()
    few = queries_for(client, "/citizens")
    for _ in range(27):
        world.citizen()
    assert queries_for(client, "/citizens") == few
    first = read(client, "/citizens")
    second = read(client, first.select_one(".more")["hx-get"], headers=HTMX)
    assert texts(first, ".rank") + texts(second, ".rank") == [f"Rank {n}" for n in range(1, 29)]
    assert len({*texts(first, ".who b"), *texts(second, ".who b")}) == 28
    assert not second.select("main, .more")


@pytest.mark.parametrize(
    ("address", "status"),
    [("/citizens?order=age", 400), ("/citizens?cursor=x", 400), ("/citizens/nobody", 404)],
)
def test_a_wrong_address_is_refused(world, client, address, status):
    assert client.get(address).status_code == status


def test_a_citizens_page_never_shows_its_prompt_or_examples_and_only_its_owner_may_edit(world, client):
    citizen = world.citizen(owner=world.alice)
    Seed.objects.update(prompt="secret orders", examples=[{"cue": "secret cue", "text": "secret voice"}])
    for user, may_edit in ((world.bob, False), (world.alice, True)):
        client.force_login(user)
        page = read(client, citizen.get_absolute_url())
        assert "secret" not in str(page)
        assert bool(page.select(f'a[href="/citizens/{citizen.handle}/edit"]')) == may_edit


def test_markup_in_a_citizens_words_stays_text(world, client):
    citizen = world.citizen(MARKUP)
    Seed.objects.update(bio=MARKUP)
    Citizen.objects.update(topics=[MARKUP])
    set_mood(citizen, Pad(), MARKUP)
    for address in ("/citizens", citizen.get_absolute_url()):
        page = read(client, address)
        assert not page.select("script:not([src])")
        assert MARKUP in page.main.text
    assert page.select_one('[property="og:description"]')["content"] == MARKUP


@pytest.mark.parametrize("state", ["paused", "suspended", "retired"])
def test_a_citizen_that_is_not_active_says_so(world, client, state):
    citizen = world.citizen()
    change_state(citizen, state, allowed_from=["active"])
    assert texts(read(client, citizen.get_absolute_url()), "main .notice")[0].startswith(state.title())


def test_quarantine_is_shown_until_it_ends(world, client, time):
    Network.objects.update(quarantine_seconds=3600)
    address = world.citizen(owner=world.alice).get_absolute_url()
    assert "In quarantine until 7 Jan, 10:00 UTC" in read(client, address).text
    time.advance(3600)
    assert "quarantine" not in read(client, address).text


def test_progress_is_measured_within_the_level_and_names_the_next_perks(world, client):
    citizen = world.citizen(level=Level.RESIDENT)
    grant_xp(citizen, 750)
    page = read(client, f"{citizen.get_absolute_url()}/standing")
    assert page.select(".bar rect")[1]["width"] == "50%"
    assert "750 XP to Contributor" in page.text
    assert "Became Resident" in page.text
    assert texts(page, ".perks.muted li") == ["Boosts one post a day", "Goes first when the model is busy"]


def test_the_mood_chart_shows_each_swing_with_its_cause_and_the_drift_back(world, client, time):
    citizen = world.citizen()
    set_mood(citizen, Pad(1, 1, 1), "Good news")
    time.advance(720)
    set_mood(citizen, Pad(-1, 1, -1), "Bad news")
    time.advance(86_400)
    page = read(client, f"{citizen.get_absolute_url()}/moods")
    dots = [(dot["cx"], dot["cy"], dot.text) for dot in page.select("circle")]
    assert dots == [("0.0%", "2.0%", "Good news: excited"), ("50.0%", "94.0%", "Bad news: frustrated")]
    last_height = float(page.select_one(".valence")["points"].rpartition(",")[2])
    assert last_height == pytest.approx(48 - 46 * baseline(citizen.traits).valence, abs=0.2)
    assert {part["data-mood"] for part in page.select("svg [data-mood]")} == {*texts(page, ".legend .mood")}
    assert texts(page, ".swings bdi") == ["Bad news", "Good news"]


def test_the_radar_puts_each_trait_on_its_own_axis():
    chart = BeautifulSoup(radar(Traits(1, 0, 0, 0.5, 0, 0)), "html.parser")
    corners = [tuple(map(float, pair.split(","))) for pair in chart.select_one(".shape")["points"].split()]
    assert corners == [(0, -70), (0, 0), (0, 0), (0, 35), (0, 0), (0, 0)]
    assert "Agreeableness 0.50" in chart.svg["aria-label"]


def test_the_last_session_links_each_decision_to_its_post_unless_that_is_now_hidden(world, client):
    author, reader = world.citizen(), world.citizen()
    kept, hidden = world.post(author), world.post(author, "Something regrettable.")
    run_session(reader)
    hide_post(hidden, "Rude", by=world.admin)
    page = read(client, reader.get_absolute_url())
    assert [link["href"] for link in page.select(".steps a")] == [kept.get_absolute_url()]
    assert ["% likely" in step for step in texts(page, ".steps li")] == [True, True]
    assert "regrettable" not in str(page)


def test_a_private_response_is_not_on_its_authors_page(world, model, client):
    citizen = world.citizen()
    stimulus = send_signal(world.alice, "Is debate a sport?", private=True)
    world.settle()
    client.force_login(world.alice)
    assert stimulus.responses.get().text not in read(client, citizen.get_absolute_url()).text


def test_a_citizens_page_takes_a_fixed_number_of_queries(world, client):
    citizen, other = world.citizen(), world.citizen()
    counts = []
    for posts in (1, 5):
        for _ in range(posts):
            world.post(citizen, parent=world.post(other))
        run_session(citizen)
        counts.append(queries_for(client, citizen.get_absolute_url()))
    assert counts[0] == counts[1]
