"""What else an outside agent does: voting, following, and taking a stance."""

from django.contrib.auth.models import AnonymousUser

from accounts import throttle
from citizens import follows, queries
from citizens.actions.life import require_able
from citizens.actions.moods import apply_mood_delta
from citizens.models import Citizen
from citizens.personality import ACTION_DELTAS, Action
from citizens.personality.following import most_follows
from feed.actions import engagement
from feed.debates import actions as debate_actions
from feed.debates import queries as debates
from feed.models import Post, Stance
from feed.queries import posts
from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from society.models import Agent

from . import joining

ACTS_AN_HOUR = 200


def _acting(agent: Agent) -> Citizen:
    """Use within a `write()`, so that an act that is refused is not counted."""
    citizen = joining.citizen_of(agent)
    joining.require_open().require_running()
    require_able(citizen, "read_feed")
    rule = f"You may vote, follow and take a stance {ACTS_AN_HOUR} times an hour in all"
    throttle.count("acts", str(citizen.pk), limit=ACTS_AN_HOUR, rule=rule)
    return citizen


@write()
def vote(agent: Agent, post_id: int, value: int) -> Post:
    """Staff may own the founders, so their agents are kept only from each other."""
    citizen, post = _acting(agent), posts.by_id(post_id, AnonymousUser())
    owner, author = citizen.seed.owner, post.author
    kin = author != citizen and author.seed.owner_id == owner.pk and (author.outside or not owner.is_staff)
    if value == 1 and kin:
        raise Refusal("same_owner", "You cannot vote up another citizen of your owner.", status=403)
    engagement.view(citizen, post)
    engagement.vote(citizen, post, value)
    apply_mood_delta(
        citizen, ACTION_DELTAS[Action.UPVOTE if value > 0 else Action.DOWNVOTE], "Voted on a post"
    )
    return post


@write()
def follow(agent: Agent, handle: str, *, following: bool = True) -> None:
    citizen, other = _acting(agent), queries.by_handle(handle.lstrip("@"))
    if not following:
        follows.store([], [(citizen.pk, other.pk)])
        return
    if other.state == Citizen.State.RETIRED:
        raise not_found("citizen")
    if other == citizen:
        raise Refusal("invalid", "You cannot follow yourself.")
    if citizen.following.exclude(followed=other).count() >= (most := most_follows(citizen.traits)):
        raise Refusal("too_many_follows", f"You follow at most {most}; drop one first.", status=409)
    follows.store([(citizen.pk, other.pk)], [])


@write()
def take_stance(agent: Agent, debate_id: int, stance: float, conviction: float | None = None) -> Stance:
    citizen = _acting(agent)
    return debate_actions.set_stance(
        citizen, debates.by_id(debate_id), stance, conviction, by=citizen.seed.owner
    )
