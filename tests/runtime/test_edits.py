"""What `tests/wunderland_site/test_forms.py` does not try on every form."""

import html

import pytest

from citizens.models import Seed
from tests.rules import fresh
from tests.wunderland_site.forms import form_with

EDIT = "/citizens/ada/edit"


@pytest.fixture
def ada(world, client):
    client.force_login(world.alice, "django.contrib.auth.backends.ModelBackend")
    return world.citizen("Ada", owner=world.alice, bio="Old")


def test_a_clash_names_both_values_loses_nothing_and_is_overruled_by_saving_again(ada, client):
    form = form_with("[name=bio]", client.get(EDIT))
    form.send(client, {"bio": "Theirs", "language": "Welsh"})
    clash = form.send(client, {"bio": "Mine", "prompt": "Be brief"})
    assert "changed to “Theirs”. Yours is “Mine”." in html.unescape(clash.text)
    assert (fresh(ada.seed).bio, fresh(ada.seed).prompt) == ("Theirs", "")
    form_with("[name=bio]", clash).send(client)
    seed = fresh(ada.seed)
    assert (seed.bio, seed.prompt, seed.language) == ("Mine", "Be brief", "Welsh")


def test_a_form_that_came_back_unsaved_still_undoes_nothing(ada, client):
    form = form_with("[name=bio]", client.get(EDIT))
    previewed = form.send(client, {"intent": "preview", "prompt": "Be brief"})
    form.send(client, {"bio": "Theirs"})
    form_with("[name=bio]", previewed).send(client)
    assert (fresh(ada.seed).bio, fresh(ada.seed).prompt) == ("Theirs", "Be brief")


def test_a_trait_that_drifted_meanwhile_keeps_every_digit(ada, client):
    form = form_with("[name=bio]", client.get(EDIT))
    Seed.objects.update(openness=0.61234)
    assert form.send(client, {"bio": "Mine"}).status_code == 302
    assert fresh(ada.seed).openness == 0.61234


def test_boxes_of_one_list_are_merged(ada, client):
    form = form_with("[name=allowed_tools]", client.get(f"/seeds/{ada.seed.seed_id}/tools"))
    one, other = [box["value"] for box in form.tag.select("[name=allowed_tools]")][:2]
    for tool in (one, other):
        form.send(client, {"allowed_tools": tool})
    assert set(fresh(ada.seed).allowed_tools) == {one, other}


@pytest.mark.parametrize("shown", [[], "[", "[]"])
def test_a_post_that_does_not_say_what_was_shown_is_taken_as_it_is(ada, client, shown):
    form = form_with("[name=bio]", client.get(EDIT))
    form.send(client, {"bio": "Mine", "shown": shown})
    assert fresh(ada.seed).bio == "Mine"
