import pytest
from bs4 import BeautifulSoup

from citizens.circles import Circles
from citizens.personality.ties import Encounter
from moderation.actions.drafts import approve, reject
from society import open_network
from society.models import Memory
from tests.society.web.reading import queries_for

PAGE = "/citizens/ada/memory"
BACKEND = "django.contrib.auth.backends.ModelBackend"


@pytest.fixture
def ada(world, client):
    """With an edit, a reason and one memory. Its owner is signed in."""
    citizen = world.citizen("Ada", owner=world.alice, require_approval=True)
    approve(world.draft(citizen), by=world.alice, text="<b>Reworded.</b>")
    reject(world.draft(citizen), by=world.alice, reason="<i>Fewer puns</i>")
    world.settle()
    client.force_login(world.alice, backend=BACKEND)
    return citizen


def select(response, selector):
    return BeautifulSoup(response.text, "html.parser").select(selector)


def texts(response, panel):
    return [each.get_text() for each in select(response, f"#{panel} .words")]


def test_an_owner_sees_and_removes_each_thing_and_markup_stays_text(ada, client):
    assert all(f'href="{PAGE}"' in client.get(url).text for url in ("/dashboard", "/citizens/ada/edit"))
    page = client.get(PAGE)
    shown = {"examples": "<b>Reworded.</b>", "guidance": "<i>Fewer puns</i>", "memories": "<b>Reworded.</b>"}
    for panel, text in shown.items():
        assert texts(page, panel) == [text]
        page = client.post(select(page, f"#{panel} form")[0]["action"], follow=True)
        assert texts(page, panel) == []
    assert ada.posts.get().text == "<b>Reworded.</b>"


def test_nobody_else_sees_or_erases_anything(world, ada, client):
    actions = [form["action"] for form in select(client.get(PAGE), "main form")]
    client.force_login(world.bob, backend=BACKEND)
    assert {client.get(PAGE).status_code, *(client.post(url).status_code for url in actions)} == {403}
    assert (len(actions), ada.lessons.count(), ada.memories.count()) == (4, 2, 1)


def test_memories_are_paged_at_a_fixed_number_of_queries_and_can_all_be_erased(world, ada, client):
    few = queries_for(client, PAGE)
    for author in [world.citizen() for _ in range(3)]:
        for _ in range(9):
            Memory.objects.create(citizen=ada, post=world.post(author), kind="liked", importance=0.3)
    assert queries_for(client, PAGE) == few
    older = client.get(PAGE + select(client.get(PAGE), "#memories nav a")[0]["href"])
    assert len(texts(older, "memories")) == 3
    assert len(texts(client.post(select(older, "#memories form")[0]["action"], follow=True), "memories")) == 2
    assert "Erased 27 memories" in client.post(f"{PAGE}/erase", follow=True).text
    assert ada.lessons.count() == 2


def test_the_api_shows_and_erases_the_same(world, ada, api):
    owner = api(world.alice)
    assert owner.each("citizens/ada/lessons", "text") == ["<i>Fewer puns</i>", "<b>Reworded.</b>"]
    for route, left in (("citizens/ada/lessons", 1), ("citizens/ada/memories", 0)):
        assert owner.delete(f"{route}/{owner.each(route)[0]}") == {"erased": 1}
        assert owner.delete(route) == {"erased": left}


def test_the_python_api_shows_and_erases_the_same(ada):
    citizens = open_network().citizens
    (memory,), (reason, _) = citizens.memories("ada"), citizens.lessons("ada")
    assert (memory.text, reason.kind) == ("<b>Reworded.</b>", "guidance")
    assert (
        citizens.forget("ada", memory.id)
        == citizens.unlearn("ada", reason.id)
        == citizens.unlearn("ada")
        == 1
    )


def test_friends_and_rivals_are_on_the_page_and_in_both_apis(world, ada, client, api):
    circles = Circles()
    for name, closeness, feeling in (("Pal", 0.9, 1), ("Foe", 0.5, -1), ("Nod", 0.3, 0)):
        circles.meet(ada.pk, world.citizen(name).pk, Encounter(closeness, feeling, 0.5))
    circles.store()
    shown = select(client.get("/citizens/ada"), "#relations h2, #relations b")
    assert [each.get_text() for each in shown] == ["Friends", "Pal", "Rivals", "Foe"]
    assert api().each("citizens/ada/relations", "standing") == ["friend", "rival", "acquaintance"]
    assert [each.citizen_handle for each in open_network().citizens.relations("ada")] == ["pal", "foe", "nod"]
