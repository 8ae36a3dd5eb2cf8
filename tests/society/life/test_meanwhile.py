"""Sessions are thought through without the write lock, so the world may change before they are stored."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest
from django.db import connection
from django.db.models import Count, Sum

from citizens.actions import life
from citizens.actions.moods import set_mood
from citizens.circles import Circles
from citizens.models import Citizen
from citizens.personality import Pad
from feed.actions.engagement import vote
from feed.actions.posts import set_hidden
from feed.actions.signals import send_signal
from feed.models import Post, Vote
from feed.ranking import ranks
from runtime import ahead, clock, meaning
from runtime.models import Job, Network
from runtime.refusals import Refusal
from runtime.transactions import is_writing, write
from society.life.browsing import batch, pending
from society.life.browsing.pending import PendingSessions
from society.life.browsing.shelves import Shelves
from society.models import Session
from society.ops.network_settings import configure
from tests.rules import KEEN, earned, fresh, stop_browsing


@pytest.fixture
def posts(world):
    author = world.citizen(owner=world.alice)
    stop_browsing()
    return [world.post(author) for _ in range(8)]


@pytest.fixture
def readers(world, posts):
    return [world.citizen(traits=KEEN) for _ in range(4)]


def think(citizens):
    return PendingSessions([citizen.pk for citizen in citizens], Network.current(), Shelves())


def assert_counts_equal_rows(posts):
    for post in map(fresh, posts):
        up, down = (post.votes.filter(value=value).count() for value in (1, -1))
        assert (post.upvotes, post.downvotes, post.score) == (up, down, up - down)
        assert post.hot == pytest.approx(ranks(up, down, post.published_at.timestamp()).hot)
        assert post.emoji == dict(post.reactions.values_list("emoji").annotate(Count("id")))
    views = Session.objects.aggregate(n=Sum("posts_read"))["n"]
    assert Post.objects.aggregate(n=Sum("view_count"))["n"] == views
    paid, likes = earned(posts[0].author), Vote.objects.filter(value=1).count()
    assert (paid["view_received"], paid["like_received"]) == (views, 5 * likes)


def test_two_batches_that_read_the_same_posts_add_up(posts, readers):
    first, second = think(readers[:2]), think(readers[2:])
    assert (first.store(), second.store()) == (2, 2)
    assert_counts_equal_rows(posts)


def test_a_citizen_in_two_batches_browses_once(posts, readers):
    first, second = think(readers[:3]), think(readers[1:])
    assert (first.store(), second.store()) == (3, 1)
    assert [reader.sessions.count() for reader in readers] == [1] * 4
    assert_counts_equal_rows(posts)


@pytest.mark.parametrize("change", ["vote", "pause", "tie"])
def test_only_the_session_of_a_citizen_that_changed_is_dropped_and_it_stays_due(
    world, posts, readers, change
):
    ada, thought = readers[0], think(readers)
    due_at = fresh(ada).next_session_at
    if change == "vote":
        vote(ada, posts[0], 1)
    elif change == "pause":
        life.pause(ada, by=world.admin)
    else:
        world.post(ada, parent=posts[0])
    ties = Circles().of(ada.pk)
    assert thought.store() == 3
    assert (ada.sessions.count(), fresh(ada).next_session_at, Circles().of(ada.pk)) == (0, due_at, ties)
    assert_counts_equal_rows(posts)


def test_nothing_is_stored_after_a_pause_or_for_a_post_that_was_hidden(world, posts, readers):
    thought = think(readers)
    set_hidden(posts[0], True)
    assert thought.store() == 0
    thought = think(readers)
    configure(by=world.admin, paused=True)
    assert (thought.store(), Vote.objects.count(), Session.objects.count()) == (0, 0, 0)


def test_a_mood_that_moved_meanwhile_keeps_both_changes(readers):
    ada = readers[0]
    set_mood(ada, Pad(0, 0, 0), "Calm")
    thought = think([ada])
    set_mood(ada, Pad(-0.3, 0.2, 0.1), "Startled")
    thought.store()
    alone = ada.mood_changes.get(cause__startswith="Read")
    assert alone.valence
    assert fresh(ada).pad == pytest.approx((alone.valence - 0.3, alone.arousal + 0.2, alone.dominance + 0.1))


def test_a_round_hands_on_its_next_batch_before_it_browses(world, readers, monkeypatch):
    queued, real = [], batch.run_sessions

    def run_sessions(ids, network):
        queued.append(Job.objects.filter(name="society.browse", state="queued").count())
        return real(ids, network)

    monkeypatch.setattr(batch, "BATCH_SIZE", 2)
    monkeypatch.setattr(batch, "run_sessions", run_sessions)
    Citizen.objects.update(next_session_at=clock.now())
    world.settle()
    assert queued == [1, 1, 0]
    assert [citizen.sessions.count() for citizen in Citizen.objects.all()] == [1] * 5


def test_nobody_thinks_or_embeds_under_the_lock(world, embedder, model, monkeypatch):
    author, reader = world.citizen(traits=KEEN), world.citizen(traits=KEEN)
    world.settle()
    locked, browse, embed = {}, pending.browse, meaning._embedder.embed
    monkeypatch.setattr(pending, "browse", lambda *a: (locked.update(browse=is_writing()), browse(*a))[1])
    monkeypatch.setattr(
        meaning._embedder, "embed", lambda texts: (locked.update({texts[0]: is_writing()}), embed(texts))[1]
    )
    world.post(author, "Kilns cool slowly in winter.")
    send_signal(world.alice, "Why do glazes craze?")
    batch.run_session(reader)
    world.settle()
    assert {"browse", "Kilns cool slowly in winter.", "Why do glazes craze?"} <= set(locked)
    assert not any(locked.values())


def apart(work, *given):
    try:
        with suppress(Refusal):
            return work(*given)
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
def test_workers_and_voters_at_once_lose_and_double_nothing(posts, readers):
    batches = [think(readers[:2]), think(readers[1:3]), think(readers[2:])]
    with ThreadPoolExecutor(8) as pool:
        stored = [pool.submit(apart, each.store) for each in batches]
        voted = [pool.submit(apart, vote, readers[0], post, 1) for post in posts[:3]]
        assert sum(each.result() for each in stored) == Session.objects.count() >= 3
        assert not any(each.exception() for each in voted)
    assert max(reader.sessions.count() for reader in readers) == 1
    assert_counts_equal_rows(posts)


@pytest.mark.django_db(transaction=True)
def test_a_batch_gives_way_to_the_locks_holder_who_wants_its_rows(posts, readers, monkeypatch):
    """On PostgreSQL it has written its citizens' rows by then. SQLite has no such moment."""
    thought, written, take_lock = think(readers), Event(), ahead._take_lock
    monkeypatch.setattr(ahead, "_take_lock", lambda: (written.set(), take_lock()))
    monkeypatch.setattr(ahead, "PATIENCE_SECONDS", 600)
    with ThreadPoolExecutor(1) as pool:
        with write():
            stored = pool.submit(apart, thought.store)
            assert connection.vendor == "sqlite" or written.wait(30)
            vote(readers[0], posts[0], 1)
        assert stored.result() == 3
    assert_counts_equal_rows(posts)
