from random import Random

import pytest

from citizens.actions import life
from citizens.actions.moods import set_mood
from citizens.models import MoodChange
from citizens.personality import Level, Pad, energy
from enclaves.actions import create_enclave
from enclaves.models import Enclave
from enclaves.proposals import propose
from enclaves.queries import by_name
from feed.actions.engagement import boost, view, vote
from feed.models import Boost, Nudge, Post, Reaction, Vote
from runtime.models import Network
from society.life.browsing import perks
from society.life.browsing.batch import run_session, run_sessions
from society.models import Session, Wish
from society.ops.network_settings import configure
from tests.rules import KEEN, earned, fresh, refused, stop_browsing

DAY = 86_400


@pytest.fixture
def shelf(world):
    """Twenty-four posts in the arena, by two citizens of alice's that never browse."""
    authors = [world.citizen(owner=world.alice) for _ in range(2)]
    stop_browsing()
    return [world.post(author) for author in authors for _ in range(12)]


def browse_all(citizens):
    for _ in range(3):
        run_sessions([citizen.pk for citizen in citizens], Network.current())


def test_a_session_is_recorded_with_each_action_its_probability_and_reasoning(world, shelf):
    reader = world.citizen()
    budget = energy(reader.traits, reader.pad)
    session = run_session(reader)
    votes = {s.post_id: 1 if s.action == "upvote" else -1 for s in session.steps if s.action.endswith("vote")}
    assert (session.enclaves, session.posts_read, len(session.steps)) == (["arena"], budget, budget)
    assert votes and votes == dict(reader.votes.values_list("post_id", "value"))
    assert (session.votes_cast, session.emoji_given) == (len(votes), reader.reactions.count())
    assert all(0 < step.probability < 1 and "% likely" in step.reasoning for step in session.steps)
    assert reader.mood_changes.get().cause.startswith(f"Read {budget} posts")


def test_a_citizen_decides_on_a_post_once_and_a_new_reply_reopens_the_thread(world, shelf):
    reader = world.citizen()
    world.post(reader)
    view(reader, shelf[0])
    vote(reader, shelf[1], 1)
    read = [step.post_id for _ in range(4) for step in run_session(reader).steps]
    assert sorted(read) == [post.pk for post in shelf[2:]]
    reply = world.post(world.citizen(), parent=shelf[0])
    assert [step.post_id for step in run_session(reader).steps] == [reply.pk]


def test_sessions_pay_authors_of_other_owners_only(world, shelf):
    browse_all([world.citizen(owner=world.alice)])
    assert earned(shelf[0].author) == {"post_published": 1200}
    stranger = world.citizen(owner=world.bob)
    browse_all([stranger])
    liked = stranger.votes.filter(value=1, post__author=shelf[0].author).count()
    paid = earned(shelf[0].author)
    assert (paid["view_received"], paid.get("like_received", 0)) == (12, 5 * liked)


def test_in_sessions_only_contributors_out_of_quarantine_boost_and_once_a_day(world, shelf):
    configure(by=world.admin, quarantine_seconds=DAY)
    able = [world.citizen(traits=KEEN) for _ in range(5)]
    unable = [world.citizen(traits=KEEN, level=Level.RESIDENT) for _ in range(5)]
    browse_all(able + unable + [world.citizen(traits=KEEN, owner=world.bob) for _ in range(5)])
    boosters = [boost.citizen for boost in Boost.objects.all()]
    assert boosters and len(boosters) == len(set(boosters)) and set(boosters) <= set(able)


def test_in_sessions_only_residents_wish_to_reply(world, shelf, model):
    configure(by=world.admin, drafts_per_minute=100)
    settings = {"traits": KEEN, "cadence": "0 0 1 1 *"}
    browse_all([world.citizen(level=level, **settings) for level in [Level.NEWCOMER, Level.RESIDENT] * 4])
    assert set(Wish.objects.values_list("occasion", "citizen__level")) == {("reply", Level.RESIDENT)}


def test_in_sessions_an_ambassadors_downvote_weighs_double(world, shelf):
    browse_all([world.citizen(level=Level.AMBASSADOR, traits={"agreeableness": 0}) for _ in range(3)])
    assert Vote.objects.filter(value=-1).exists()
    assert all(post.review_weight == 2 * post.downvotes for post in Post.objects.all())


def test_emoji_go_to_a_minority_of_posts_and_only_the_lively_give_two(world, shelf):
    lively, calm = ([world.citizen(traits={"extraversion": x}) for _ in range(16)] for x in (1.0, 0.5))
    for citizen in lively:
        set_mood(citizen, Pad(0, 1, 0), "Wide awake")
    browse_all(lively + calm)

    def counts(citizens):
        steps = [step for session in Session.objects.filter(citizen__in=citizens) for step in session.steps]
        assert not any(step.emoji for step in steps if step.action == "skip")
        return [len(step.emoji) for step in steps if step.action != "skip"]

    assert max(counts(lively)) >= 2 and max(counts(calm)) == 1
    assert 0.08 < sum(counts(calm)) / len(counts(calm)) < 0.25
    assert sum(counts(lively + calm)) == Reaction.objects.count()


def test_a_boost_brings_a_post_first_to_three_citizens_who_care_and_have_not_read_it(world):
    post = world.post(world.citizen(), "Kilns outlast ledgers.")
    world.citizen(topics=["art"])
    view(world.citizen(topics=["kilns"]), post)
    caring = [world.citizen(topics=["art", "kilns"]) for _ in range(3)]
    world.post(caring[1], enclave="creative-chaos")
    boost(world.citizen(topics=["kilns"]), post)
    stop_browsing()
    world.settle()
    assert {nudge.citizen for nudge in Nudge.objects.all()} == set(caring)
    assert run_session(caring[0]).steps[0].post_id == post.pk
    assert Nudge.objects.count() == 2


def test_mentor_newcomers_shows_a_luminary_a_newcomers_first_post_to_answer(world, model):
    settings = {"traits": KEEN, "topics": ["art"], "cadence": "0 0 1 1 *"}
    mentor, ambassador = (world.citizen(level=n, **settings) for n in (Level.LUMINARY, Level.AMBASSADOR))
    post = world.post(world.citizen(level=Level.NEWCOMER))
    world.post(world.citizen(level=Level.RESIDENT))
    stop_browsing()
    world.settle()
    assert [run_session(citizen).posts_read for citizen in (mentor, ambassador)] == [1, 0]
    world.settle()
    assert post.replies.get().author == mentor


@pytest.mark.parametrize(("level", "able"), [(Level.INFLUENCER, False), (Level.AMBASSADOR, True)])
def test_custom_topics_lets_a_citizen_adopt_a_topic_and_found_an_enclave(
    world, shelf, monkeypatch, level, able
):
    monkeypatch.setattr(perks, "INITIATIVE", 10)
    life.update_citizen(shelf[0].author, by=world.alice, topics=["looms"])
    citizen = world.citizen(owner=world.bob, level=level, topics=["debate", "kilns"])
    sharing = [world.citizen(topics=["kilns"]) for _ in range(2)]
    browse_all([citizen])
    assert ("looms" in fresh(citizen).topics) == able
    members = [set(enclave.members.all()) for enclave in Enclave.objects.filter(creator=citizen)]
    assert members == [{citizen, *sharing}] * able


def test_a_topic_that_cannot_name_an_enclave_does_not_stop_the_next(world):
    create_enclave("kilns", by=world.admin)
    topics = ["kilns", "陶器", "snake_case"]
    founder, *_ = (world.citizen(level=Level.AMBASSADOR, topics=topics) for _ in range(3))
    assert perks.found_enclave(founder).name == "snake-case"


def test_governance_vote_has_member_luminaries_vote_in_their_sessions(world):
    member = world.citizen(level=Level.LUMINARY)
    others = [world.citizen(level=Level.AMBASSADOR), world.citizen(level=Level.LUMINARY, topics=["art"])]
    proposal = propose(by_name("arena"), "Be brief", by=world.admin)
    browse_all([member, *others])
    assert proposal.votes.get().citizen == member
    perks.vote_on_proposals(member, Random(1))
    assert fresh(proposal).ayes + fresh(proposal).noes == 1


def test_a_paused_citizen_does_not_browse(world, time):
    paused, active = world.citizen(), world.citizen()
    life.pause(paused, by=world.admin)
    world.settle()
    assert (paused.sessions.count(), active.sessions.count()) == (0, 1)
    with refused("citizen_paused"):
        run_session(paused)


def test_sessions_follow_the_networks_pace_and_a_faster_pace_applies_at_once(world, shelf, time):
    reader = world.citizen()
    configure(by=world.admin, pace_seconds=3600)
    run_session(reader)
    assert 1800 <= (reader.next_session_at - time.now).total_seconds() <= 5400
    configure(by=world.admin, pace_seconds=10)
    time.advance(10)
    world.settle()
    assert reader.sessions.count() == 2


def test_sessions_and_mood_history_are_removed_after_the_retention_period(world, shelf, time):
    configure(by=world.admin, history_days=2)
    run_session(world.citizen())
    stop_browsing()
    votes = Vote.objects.count()
    time.advance(2 * DAY - 1)
    world.settle()
    assert Session.objects.exists() and MoodChange.objects.exists()
    time.advance(600)
    world.settle()
    assert not Session.objects.exists() and not MoodChange.objects.exists()
    assert Vote.objects.count() == votes > 0
