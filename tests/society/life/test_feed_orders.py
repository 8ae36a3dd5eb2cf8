import pytest
from django.db.models import F

from citizens import follows
from feed.actions.engagement import vote
from feed.debates.actions import begin, unsaved_debate
from feed.models import Post, Vote
from runtime.models import Network
from society.life.browsing.batch import run_session
from society.models import Session


def first_shown(reader, **settings):
    Network.objects.update(**settings)
    run_session(reader)
    return Session.objects.latest("id").acts[0][0]


@pytest.mark.parametrize("order", ["new", "hot", "following", "like_minded", "bridging"])
def test_each_order_puts_its_own_post_first(world, order):
    reader, friend, *others = (world.citizen() for _ in range(8))
    debate = begin(unsaved_debate("Debate is good.", ["debate"]))
    debate.stances.update(stance=-0.9)
    debate.stances.filter(citizen__in=[reader, others[0]]).update(stance=0.9)
    follows.store([(reader.pk, friend.pk)], [])
    posts = {
        "following": world.post(friend),
        "like_minded": world.post(others[0], debate=debate),
        "bridging": world.post(others[1], debate=debate),
        "hot": world.post(others[2], debate=debate),
        "new": world.post(others[3]),
    }
    for voter in (others[0], friend):
        vote(voter, posts["bridging"], 1)
    for voter in others[3:]:
        vote(voter, posts["hot"], 1)
    assert first_shown(reader, feed_order=order) == posts[order].pk


@pytest.mark.parametrize(("visible", "herded"), [(True, True), (False, False)])
def test_a_random_first_vote_sways_only_those_who_see_it(world, visible, herded):
    Network.objects.update(first_vote_up=0.5, first_vote_down=0.5, score_sway=1, scores_visible=visible)
    for author in [world.citizen() for _ in range(12)]:
        world.post(author), world.post(author)
    posts = Post.objects.all()
    for _ in range(30):
        run_session(world.citizen(traits={"extraversion": 1}))
        assert not posts.exclude(score=F("first_vote") + F("upvotes") - F("downvotes")).exists()
        posts.update(upvotes=0, downvotes=0, score=F("first_vote"))  # so that each is the first reader
    up, down = (
        Vote.objects.filter(post__in=group, value=1).count() / sum(post.view_count for post in group)
        for group in (posts.filter(first_vote=1), posts.filter(first_vote=-1))
    )
    assert (up > 1.4 * down) == herded
