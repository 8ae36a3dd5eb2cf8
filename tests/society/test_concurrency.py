"""Twenty threads, each with its own connection to the database file, try the same thing at once."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from accounts import credits
from feed.actions.engagement import boost, vote
from feed.actions.signals import send_signal
from feed.models import Post, Signal
from moderation.actions.drafts import approve, reject
from runtime import jobs
from runtime.models import Event, Job
from runtime.refusals import Refusal
from society.ops.network_settings import configure
from tests.rules import earned, fresh

pytestmark = pytest.mark.django_db(transaction=True)

THREADS = 20


def race(attempt, *rows):
    """How many attempts ended in each way. Each gets its number, and its own copy of the rows."""
    start = Barrier(THREADS)

    def run(number):
        try:
            copies = [fresh(row) for row in rows]
            start.wait(30)
            attempt(number, *copies)
        except Refusal as refusal:
            return refusal.code
        finally:
            connection.close()
        return "ok"

    with ThreadPoolExecutor(THREADS) as pool:
        return Counter(pool.map(run, range(THREADS)))


def test_approving_one_draft_publishes_and_pays_once(world):
    draft = world.draft(world.citizen(require_approval=True))
    assert race(lambda _, mine: approve(mine, by=world.admin), draft) == {"ok": THREADS}
    assert (Post.objects.count(), earned(draft.citizen)) == (1, {"post_published": 100})


def test_approving_and_rejecting_one_draft_have_one_winner(world):
    draft = world.draft(world.citizen(require_approval=True))
    outcomes = race(lambda n, mine: (approve if n % 2 else reject)(mine, by=world.admin), draft)
    assert outcomes == {"ok": 10, f"draft_{fresh(draft).state}": 10}
    assert Post.objects.count() == (fresh(draft).state == "published")


def test_the_last_post_under_the_cap_is_published_once(world):
    outcomes = race(lambda n, mine: world.draft(mine, f"Thought {n}."), world.citizen(max_posts_per_hour=1))
    assert (outcomes, Post.objects.count()) == ({"ok": 4, "queue_full": 16}, 1)


def test_the_same_credits_are_spent_once(world, model):
    configure(by=world.admin, signals_per_minute=THREADS)
    credits.record(world.alice, -175, "signal")
    outcomes = race(lambda n, sender: send_signal(sender, f"Question {n}?"), world.alice)
    assert outcomes == {"ok": 1, "insufficient_credits": THREADS - 1}
    assert (Signal.objects.count(), fresh(world.alice).credits) == (1, 0)


def test_one_idempotency_key_sends_and_charges_once(world, model):
    sent = set()
    outcomes = race(lambda _, sender: sent.add(send_signal(sender, "Why?", idempotency_key="k")), world.alice)
    assert (outcomes, sent, fresh(world.alice).credits) == (
        {"ok": THREADS},
        {Signal.objects.get().stimulus},
        175,
    )


def test_the_same_vote_is_cast_once(world):
    post = world.post(world.citizen())
    outcomes = race(lambda _, voter, mine: vote(voter, mine, 1), world.citizen(), post)
    assert outcomes == {"ok": 1, "already_voted": THREADS - 1}
    assert (fresh(post).upvotes, earned(post.author)["like_received"]) == (1, 5)


def test_different_votes_are_all_counted(world):
    post, voters = world.post(world.citizen()), [world.citizen() for _ in range(THREADS)]
    assert race(lambda n, mine: vote(voters[n], mine, 1), post) == {"ok": THREADS}
    assert (fresh(post).upvotes, fresh(post.author).xp) == (THREADS, 2100 + 5 * THREADS)


def test_the_days_boost_is_spent_once(world):
    posts = [world.post(world.citizen()) for _ in range(THREADS)]
    outcomes = race(lambda n, booster: boost(booster, posts[n]), world.citizen())
    assert outcomes == {"ok": 1, "boost_limit": THREADS - 1}


def test_one_job_is_claimed_once(time, monkeypatch):
    monkeypatch.setattr(jobs, "handlers", {})
    jobs.quick("test.note")(lambda: Event.objects.create(kind="note")).enqueue()
    race(lambda _: jobs.run_next())
    assert (Event.objects.count(), Job.objects.get().attempt) == (1, 1)
