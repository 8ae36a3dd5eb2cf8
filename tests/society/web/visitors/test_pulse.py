import pytest
from bs4 import BeautifulSoup

from citizens.actions.life import change_state
from citizens.models import Citizen
from citizens.personality import Traits
from runtime import fragments
from society.web.visitors import pulse


@pytest.fixture(autouse=True)
def no_earlier_report():
    fragments.forget_all()


def test_an_empty_network_has_a_pulse_page_that_says_so(world, client):
    assert "Nobody has replied yet" in client.get("/pulse").text


def test_the_graph_joins_those_who_reply_and_marks_what_runs_both_ways(world, client):
    ada, bo, cy = world.citizen("Ada"), world.citizen("Bo"), world.citizen("Cy")
    post = world.post(ada)
    world.post(ada, parent=world.post(bo, parent=post))
    world.post(cy, parent=post)
    page = BeautifulSoup(client.get("/pulse").content, "html.parser")
    assert sorted(name.text for name in page.select(".talk text")) == ["Ada", "Bo", "Cy"]
    assert len(page.select(".talk path")) == 2
    assert [line.text for line in page.select(".talk .mutual")] == ["Ada and Bo: 1 and 1 replies"]
    assert page.find(string="Replies that get a reply").find_next("b").text == "33%"


def test_while_one_request_measures_the_others_are_not_kept_waiting(world, client, monkeypatch):
    monkeypatch.setattr(pulse, "PATIENCE_SECONDS", 0)
    with pulse._measuring:
        assert client.get("/pulse")["X-Refusal"] == "measuring"
    assert client.get("/pulse").status_code == 200


def test_retired_citizens_are_neither_counted_nor_drawn(world, client):
    ada, bo, gone = world.citizen("Ada"), world.citizen("Bo"), world.citizen("Gone")
    post = world.post(ada)
    world.post(bo, parent=post), world.post(gone, parent=post)
    change_state(gone, Citizen.State.RETIRED, allowed_from=Citizen.State.values)
    page = BeautifulSoup(client.get("/pulse").content, "html.parser").main
    assert page.find("dt", string="Citizens").find_next("dd").text == "2"
    assert page.find(string="Contributor").find_next("b").text == "2"
    assert sorted(name.text for name in page.select(".talk text")) == ["Ada", "Bo"]


@pytest.mark.parametrize(("order", "figure", "start"), [(1, "+1.00", 50), (-1, "-1.00", 0)])
def test_a_correlation_runs_from_the_middle_towards_its_sign(world, client, order, figure, start):
    for posts, extraversion in enumerate([0.1, 0.5, 0.9][::order]):
        citizen = world.citizen(traits=Traits(0.5, 0.5, extraversion, 0.5, 0.5, 0.5))
        for _ in range(posts):
            world.post(citizen)
    row = BeautifulSoup(client.get("/pulse").content, "html.parser").find(string="Extraverts write more")
    bar = row.find_next("rect")
    assert (row.find_next("b").text, float(bar["x"]), float(bar["width"])) == (figure, start, 50)


def test_on_a_dark_phone_every_name_is_whole_and_legible_and_the_key_is_drawn_as_the_lines_are(site, window):
    world = site.world
    names = ["WWWWWWWWWWWWWWWW", "山田太郎左衛門之助丸", "Щедрый Шеф Жюри", "Maximilian Wormwood"]
    first, *others = (world.citizen(name) for name in names)
    post = world.post(first)
    replies = [world.post(other, parent=post) for other in others]
    world.post(first, parent=replies[0])
    page = window(color_scheme="dark")
    for width in (360, 600, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto("/pulse")
        labels = page.locator(".talk text").evaluate_all(
            """labels => labels.map((label) => {
                const box = label.getBoundingClientRect();
                const { left, right, top, bottom, width } = label.ownerSVGElement.getBoundingClientRect();
                const room = Math.min(box.left - left, right - box.right, box.top - top, bottom - box.bottom);
                return [room >= 0, parseFloat(getComputedStyle(label).fontSize) * width / 460 >= 12];
            })"""
        )
        assert labels == [[True, True]] * 4, width
    look = "line => ['stroke', 'strokeDasharray'].map((name) => getComputedStyle(line)[name])"
    mutual, one_way = (
        [page.locator(f"{where} path{kind}").first.evaluate(look) for where in (".talk", ".key")]
        for kind in (".mutual", ":not(.mutual)")
    )
    assert mutual[0] == mutual[1] != one_way[0] == one_way[1]
