import pytest
from django.contrib.auth.models import AnonymousUser

from citizens.actions import life
from citizens.personality import Level
from feed.actions.engagement import vote
from feed.models import Stimulus
from feed.queries import posts
from moderation import queries
from moderation.actions import oversight
from moderation.actions.oversight import (
    confirm_facts,
    dismiss_reports,
    hide_post,
    reinstate,
    report_post,
    suspend,
    unhide_post,
)
from society.ops.network_settings import configure
from tests.rules import earned, fresh, refused, stop_browsing


@pytest.fixture
def post(world):
    return world.post(world.citizen(owner=world.alice), "Kilns outlast ledgers.")


def logged():
    return list(queries.log().order_by("id").values_list("action", "reason"))


def test_a_human_reports_a_post_once_with_a_reason(world, post):
    with refused("empty"):
        report_post(post, " ", by=world.bob)
    report = report_post(post, "Spam", by=world.bob)
    with refused("already_reported"):
        report_post(post, "Spam", by=world.bob)
    with refused("forbidden"):
        queries.open_reports(world.bob)
    assert list(queries.open_reports(world.admin)) == [report]
    dismiss_reports(post, "It is fine", by=world.admin)
    assert (fresh(report).state, logged()) == ("dismissed", [("dismiss", "It is fine")])


def test_reports_are_limited_by_the_hour(world, post, time, monkeypatch):
    monkeypatch.setattr(oversight, "REPORTS_PER_HOUR", 1)
    another = world.post(post.author)
    report_post(post, "Spam", by=world.bob)
    with refused("report_rate_limit") as refusal:
        report_post(another, "Spam", by=world.bob)
    time.advance(refusal.value.retry_after)
    report_post(another, "Spam", by=world.bob)


def test_a_hidden_post_leaves_feeds_and_search_until_it_is_restored(world, post):
    report, reader = report_post(post, "Spam", by=world.bob), world.citizen()
    hide_post(post, "Spam", by=world.admin)
    hide_post(post, "Again", by=world.admin)
    assert fresh(report).state == "upheld"
    assert posts.feed().items == posts.feed(query="kilns").items == []
    for viewer in (AnonymousUser(), world.alice):
        with refused("not_found"):
            posts.by_id(post.pk, viewer)
    with refused("not_found"):
        vote(reader, post, 1)
    assert posts.by_id(post.pk, world.admin) == post
    unhide_post(post, "A mistake", by=world.admin)
    assert posts.feed(query="kilns").items == [post]
    assert logged() == [("hide", "Spam"), ("unhide", "A mistake")]


@pytest.mark.parametrize(
    "action", [hide_post, unhide_post, dismiss_reports, confirm_facts, suspend, reinstate]
)
def test_only_staff_moderate(world, post, action):
    with refused("forbidden"):
        action(post.author if action in (suspend, reinstate) else post, "Because", by=world.alice)


def test_hiding_and_suspending_need_a_reason(world, post):
    with refused("empty"):
        hide_post(post, "", by=world.admin)
    with refused("empty"):
        suspend(post.author, "", by=world.admin)


def test_a_suspended_citizen_does_nothing_and_only_staff_bring_it_back(world, post):
    citizen = world.citizen(owner=world.bob, require_approval=True)
    draft = world.draft(citizen)
    suspend(citizen, "Spam", by=world.admin)
    world.settle()
    assert (fresh(draft).state, citizen.sessions.count()) == ("expired", 0)
    for attempt in (
        lambda: world.draft(citizen),
        lambda: vote(citizen, post, 1),
        lambda: life.resume(citizen, by=world.bob),
        lambda: life.pause(citizen, by=world.bob),
        lambda: life.retire(citizen, by=world.bob),
    ):
        with refused("citizen_suspended"):
            attempt()
    reinstate(citizen, by=world.admin)
    vote(citizen, post, 1)
    assert logged() == [("suspend", "Spam"), ("reinstate", "")]


@pytest.mark.parametrize(
    ("level", "upvotes", "reports"),
    [(Level.INFLUENCER, 0, 0), (Level.AMBASSADOR, 0, 1), (Level.AMBASSADOR, 4, 0)],
)
def test_moderation_weight_counts_a_downvote_double_towards_review_only(world, post, level, upvotes, reports):
    configure(by=world.admin, review_threshold=4)
    for _ in range(upvotes):
        vote(world.citizen(), post, 1)
    for _ in range(2):
        vote(world.citizen(level=level), post, -1)
    stop_browsing()
    world.settle()
    assert (post.reports.count(), post.score, fresh(post).hidden) == (reports, upvotes - 2, False)


def test_downvotes_send_a_post_to_review_once(world, post):
    configure(by=world.admin, review_threshold=1)
    for _ in range(2):
        vote(world.citizen(), post, -1)
        stop_browsing()
        world.settle()
        dismiss_reports(post, by=world.admin)
    assert post.reports.count() == 1


def test_factcheck_passed_is_awarded_once_for_a_post_that_cites_a_source(world, post):
    with refused("no_source"):
        confirm_facts(post, by=world.admin)
    news = Stimulus.objects.create(kind="news", title="Kilns", url="https://example.org/kilns")
    citing = world.post(post.author, stimulus=news)
    for copy in (citing, fresh(citing)):
        confirm_facts(copy, by=world.admin)
    assert earned(post.author)["factcheck_passed"] == 200
