import pytest
from bs4 import BeautifulSoup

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
