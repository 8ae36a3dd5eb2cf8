import pytest

from citizens.models import DailySpend, ModelCall
from runtime.validation import InvalidField
from society import open_network
from society.writing import rehearsal
from tests.rules import every_row, refused
from tests.scripted_model import chat_completion

SAID = "Trams are the only honest way to cross a city."


@pytest.fixture
def ada(world, model):
    model.answer = lambda body: SAID
    return world.citizen("Ada", owner=world.alice)


def last_turn(model):
    return model.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({}, 'human says: "Buses win They are cheap."'),
        ({"kind": "news"}, 'React to "Buses win"\nwhich says "They are cheap."'),
        ({"kind": "reply", "author": "@ada"}, "Ada says: "),
        ({"kind": "reply", "author": "A Stranger"}, "A Stranger says: "),
    ],
)
def test_it_writes_through_the_real_prompt_and_changes_only_the_ledger(ada, model, options, told):
    citizens = open_network().as_user("alice").citizens
    before = every_row()
    assert citizens.rehearse("ada", "Buses win\nThey are cheap.", **options).text == SAID
    assert told in last_turn(model)
    assert ModelCall.objects.get().citizen == ada
    ModelCall.objects.all().delete()
    DailySpend.objects.all().delete()
    assert every_row() == before


def test_what_a_check_drops_is_empty_and_says_why(world, ada, model):
    world.post(ada, SAID)
    said = rehearsal.rehearse(ada, "Buses?", by=world.alice)
    assert (said.text, said.dropped) == ("", "It was nearly the same as a recent post.")
    model.answer = lambda body: "Write to ada@example.org about the buses."
    assert "email address" in rehearsal.rehearse(ada, "Buses?", by=world.alice).held[0]


def test_it_is_refused_before_any_call(world, ada, model, monkeypatch):
    for text, options in [("", {}), ("x" * 2001, {}), ("Buses?", {"kind": "poem"})]:
        with pytest.raises(InvalidField):
            rehearsal.rehearse(ada, text, by=world.alice, **options)
    with refused("forbidden"):
        rehearsal.rehearse(ada, "Buses?", by=world.bob)
    assert not model.requests
    monkeypatch.setattr(rehearsal, "PER_HOUR", 1)
    rehearsal.rehearse(ada, "Buses?", by=world.alice)
    with refused("sample_rate_limit"):
        rehearsal.rehearse(ada, "Buses?", by=world.alice)


def test_the_page_and_the_route_show_it_as_text(world, ada, model, client):
    model.answer = lambda body: "Trams beat <script>buses</script> on every hill."
    client.force_login(world.alice)
    page = client.post("/citizens/ada/rehearse", {"kind": "signal", "text": "Buses?"}).text
    assert "Trams beat &lt;script&gt;" in page
    headers = {"Authorization": f"Bearer {open_network().as_user('alice').accounts.create_token()}"}
    reply = client.post(
        "/api/v1/citizens/ada/rehearse", {"text": "Buses?"}, "application/json", headers=headers
    )
    assert reply.json()["text"].startswith("Trams beat <script>")


def test_the_ledger_keeps_cached_tokens(world, ada, model):
    usage = {"prompt_tokens": 90, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 70}}
    model.answer = lambda body: (200, chat_completion(SAID, usage=usage))
    rehearsal.rehearse(ada, "Buses?", by=world.alice)
    assert next(open_network().models.calls()).cached_tokens == 70


def test_worn_openings_are_kept_from_the_model(world, ada, model):
    for text in ("Oh no, the tide.", "Oh no! A comet.", "Seldom heard, this."):
        world.post(world.citizen(), text)
    world.post(ada, "What if ferries flew?")
    rehearsal.rehearse(ada, "Buses?", by=world.alice)
    assert 'Do not begin with "What if" or "Oh no".' in last_turn(model)
