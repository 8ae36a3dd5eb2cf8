"""A citizen whose rows are damaged is set aside and named, and the rest go on."""

import pytest
from django.db import connection
from django.urls import reverse

from citizens import damage
from citizens.actions import life
from citizens.models import Citizen
from feed.actions.engagement import vote
from feed.actions.signals import send_signal
from runtime import clock
from runtime.models import Job
from society.life.browsing import pending
from society.life.browsing.batch import run_session
from society.ops import doctor
from tests.rules import KEEN, fresh, stop_browsing

DAMAGE = {
    "topics": "UPDATE citizens_citizen SET topics = '[7]' WHERE id = %s",
    "mood pace": "UPDATE citizens_citizen SET mood_pace = 0 WHERE id = %s",
    "ties": "UPDATE citizens_circle SET ties = substr(ties, 1, 5) WHERE citizen_id = %s",
    "read marks": "UPDATE feed_readmarks SET touched = substr(touched, 1, 5) WHERE citizen_id = %s",
}


def spoil(citizen, sql):
    with connection.cursor() as cursor:
        cursor.execute(sql, [citizen.pk])


@pytest.fixture
def ada(world):
    """It has posted, and has voted on each of four posts."""
    ada, author = world.citizen("Ada"), world.citizen()
    world.post(ada)
    for _ in range(4):
        vote(ada, world.post(author), 1)
    return ada


@pytest.mark.parametrize("part", DAMAGE)
def test_it_is_named_to_staff_who_can_repair_it(world, ada, client, part):
    others = [world.citizen(traits=KEEN) for _ in range(2)]
    spoil(ada, DAMAGE[part])
    Citizen.objects.update(next_session_at=clock.now())
    world.settle()
    assert [other.sessions.get().posts_read for other in others] == [4, 4]
    assert not Job.objects.exclude(error="").exists()
    note = f"What is stored for its {part} cannot be used."
    assert (fresh(ada).state, damage.listed()) == ("paused", [(ada.pk, "ada", note)])
    assert f"@ada is set aside. {note}" in [each.detail for each in doctor.examine()]

    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    repair = f"{reverse('admin:citizens_citizen_operate', args=['repair'])}?ids={ada.pk}"
    page = client.get(reverse("admin:status")).text
    assert note in page and repair in page
    assert client.post(repair).status_code == 302
    world.post(others[0])
    assert (run_session(ada).posts_read, damage.listed()) == (1, [])


def test_one_that_has_lost_its_marks_does_not_vote_twice(world, ada):
    for _ in range(20):
        vote(ada, world.post(world.citizen()), 1)
    spoil(ada, "DELETE FROM feed_readmarks WHERE citizen_id = %s")
    stop_browsing()
    Citizen.objects.filter(pk=ada.pk).update(next_session_at=clock.now())
    world.settle()
    assert (list(damage.notes()), ada.votes.count()) == ([ada.pk], 24)


def test_a_damaged_author_is_set_aside_and_not_its_readers(world, ada):
    spoil(ada, DAMAGE["mood pace"])
    readers = [world.citizen(traits=KEEN) for _ in range(8)]
    assert all(run_session(reader).posts_read for reader in readers)
    assert list(damage.notes()) == [ada.pk]


def test_a_signal_goes_past_it_and_resuming_it_unrepaired_only_sets_it_aside_again(world, ada, model):
    world.citizen(traits=KEEN)
    spoil(ada, DAMAGE["topics"])
    stop_browsing()
    signal = send_signal(world.alice, "Is debate useful?")
    world.settle()
    assert signal.responses.count() == 1 and list(damage.notes()) == [ada.pk]
    life.resume(ada, by=world.admin)
    assert not damage.notes()
    Citizen.objects.filter(pk=ada.pk).update(next_session_at=clock.now())
    world.settle()
    assert list(damage.notes()) == [ada.pk]


def test_a_fault_that_is_no_citizens_sets_nobody_aside(world, ada, monkeypatch):
    monkeypatch.setattr(pending, "browse", None)
    with pytest.raises(TypeError):
        run_session(ada)
    assert not damage.notes()
