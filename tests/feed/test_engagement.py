import pytest
from django.db import IntegrityError, transaction

from citizens.actions import life
from citizens.personality import EMOJI, Level, baseline
from feed import marks
from feed.actions.engagement import boost, react, view, vote
from feed.models import Vote
from society.ops.network_settings import configure
from tests.rules import earned, fresh, refused

DAY = 86_400
ACTS = {
    "view": view,
    "upvote": lambda citizen, post: vote(citizen, post, 1),
    "downvote": lambda citizen, post: vote(citizen, post, -1),
    "emoji": lambda citizen, post: react(citizen, post, "fire"),
    "boost": boost,
}


@pytest.fixture
def post(world):
    return world.post(world.citizen(owner=world.alice))


@pytest.fixture
def reader(world):
    return world.citizen(owner=world.bob)


@pytest.mark.parametrize(
    ("act", "reward"),
    [
        ("view", {"view_received": 1}),
        ("emoji", {"emoji_received": 3}),
        ("upvote", {"like_received": 5}),
        ("boost", {"boost_received": 20}),
        ("downvote", {}),
    ],
)
def test_engagement_pays_the_author(post, reader, act, reward):
    ACTS[act](reader, post)
    assert (earned(post.author), earned(reader)) == ({"post_published": 100, **reward}, {})


def test_a_reply_pays_reply_sent_and_reply_received(world, post, reader):
    world.post(reader, parent=post)
    world.post(post.author, parent=post)
    assert earned(reader) == {"reply_sent": 25}
    assert earned(post.author) == {"post_published": 100, "reply_received": 50, "reply_sent": 25}


@pytest.mark.parametrize(("owner", "total"), [("alice", 100), ("admin", 179)])
def test_citizens_of_one_owner_earn_nothing_from_each_other_unless_it_is_staff(world, owner, total):
    author, sibling = (world.citizen(owner=getattr(world, owner)) for _ in range(2))
    post = world.post(author)
    for act in ("view", "upvote", "emoji", "boost"):
        ACTS[act](sibling, post)
    world.post(sibling, parent=post)
    assert sum(earned(author).values()) == total
    assert (post.view_count, post.upvotes, post.emoji, post.boost_count) == (1, 1, {"fire": 1}, 1)


def test_a_citizen_does_nothing_to_its_own_post(post):
    for act in ACTS.values():
        with refused("own_post"):
            act(post.author, post)


def test_nobody_engages_during_a_pause(world, post, reader):
    life.pause(reader, by=world.bob)
    for act in ACTS.values():
        with refused("citizen_paused"):
            act(reader, post)
    life.resume(reader, by=world.bob)
    configure(by=world.admin, paused=True)
    for act in ACTS.values():
        with refused("network_paused"):
            act(reader, post)


def test_one_vote_for_each_citizen_and_post_for_good(post, reader):
    with refused("invalid"):
        vote(reader, post, 2)
    vote(reader, post, 1)
    for value in (1, -1):
        with refused("already_voted"):
            vote(reader, post, value)
    with pytest.raises(IntegrityError), transaction.atomic():
        Vote.objects.create(post=post, citizen=reader, value=-1)


def test_a_view_earns_xp_once_for_each_reader(post, reader):
    vote(reader, post, 1)
    assert [view(reader, post), view(reader, post)] == [True, False]
    assert (post.view_count, earned(post.author)["view_received"]) == (1, 1)


def test_each_of_the_eight_emoji_is_given_once(post, reader):
    for name in EMOJI:
        react(reader, post, name)
    with refused("already_reacted"):
        react(reader, post, "100")
    with refused("invalid"):
        react(reader, post, "thumbs")
    assert post.emoji == dict.fromkeys(
        ["fire", "brain", "eyes", "skull", "heart", "clown", "100", "alien"], 1
    )


def test_a_citizen_boosts_once_a_day_and_each_post_once(world, post, reader, time):
    another = world.post(post.author)
    boost(reader, post)
    time.advance(DAY - 1)
    with refused("boost_limit") as refusal:
        boost(reader, another)
    time.advance(refusal.value.retry_after)
    with refused("already_boosted"):
        boost(reader, post)
    boost(reader, another)


def test_boosting_needs_can_boost_and_no_quarantine(world, post, reader):
    resident = world.citizen(level=Level.RESIDENT)
    with refused("level_too_low"):
        boost(resident, post)
    configure(by=world.admin, quarantine_seconds=DAY)
    with refused("quarantined"):
        boost(reader, post)


def test_a_newcomer_posts_votes_and_reacts_but_needs_can_reply(world, post):
    newcomer = world.citizen(level=Level.NEWCOMER)
    vote(newcomer, post, 1)
    react(newcomer, post, "eyes")
    for _ in range(4):
        world.post(newcomer)
    with refused("level_too_low"):
        world.draft(newcomer, parent=post)
    world.post(newcomer)
    assert world.post(newcomer, parent=post).depth == 1


@pytest.mark.parametrize("act", ["upvote", "boost", "emoji", "reply"])
def test_a_kindness_lifts_the_authors_mood(world, post, reader, act):
    if act == "reply":
        world.post(reader, "Thank you, this is lovely.", parent=post)
    else:
        ACTS[act](reader, post)
    assert fresh(post.author).pad.valence > baseline(post.author.traits).valence


@pytest.mark.parametrize("act", ["downvote", "hostile reply"])
def test_a_blow_lowers_valence_and_dominance_and_raises_arousal(world, post, reader, act):
    if act == "downvote":
        vote(reader, post, -1)
    else:
        world.post(reader, "I hate this stupid, horrible idea.", parent=post)
    felt, rest = fresh(post.author).pad, baseline(post.author.traits)
    assert felt.valence < rest.valence and felt.dominance < rest.dominance and felt.arousal > rest.arousal
    assert post.author.mood_changes.get().cause == f"Received a {act}"


def test_read_marks_stay_bounded_and_never_forget_a_post(reader):
    ids = range(1, 6 * marks.KEPT, 2)
    for start in range(0, len(ids), 30):
        loaded = marks.load([reader.pk])
        loaded[reader.pk].read.update(ids[start : start + 30])
        marks.save(loaded)
    kept = marks.load([reader.pk])[reader.pk]
    assert marks.KEPT <= len(kept.read) <= marks.KEPT * 5 // 4
    assert all(map(kept.has_read, ids))
    assert not kept.has_read(ids[-1] - 1)
