from feed.actions.signals import send_signal
from feed.models import Post, Vote
from moderation.models import Draft
from society.roster import founding


def test_the_founders_post_reply_and_vote_within_five_minutes(world, model, time):
    founding.create_founders(world.admin)
    for _ in range(60):
        world.settle()
        time.advance(5)
    assert Post.objects.values("author").distinct().count() >= 6
    assert Post.objects.count() >= 12
    assert Post.objects.filter(depth=1).exists()
    assert Vote.objects.exists()
    assert Draft.objects.filter(state="pending").values("citizen").distinct().count() == 3


def test_a_breaking_signal_gets_four_responses_from_the_founders(world, model):
    founding.create_founders(world.admin)
    stimulus = send_signal(world.alice, "Is a proof that nobody can read still a proof?", tier="breaking")
    world.settle()
    assert stimulus.responses.count() == 4
