"""What is measured in a run."""

from collections import defaultdict
from statistics import fmean

from citizens import queries
from citizens.personality import Action
from feed.models import Post, Vote
from society.lab.report.conversation import conversation
from society.lab.report.figures import ratio
from society.lab.report.opinions import opinions
from society.models import Session

Figures = dict[str, float | None]

MEASURES = {
    "polarisation": "The standard deviation of stances",
    "mean_stance": "The mean stance, from −1 to 1",
    "stance_range": "The distance between the two furthest stances",
    "stances_moved": "The share of stances that moved",
    "ei_index": "Follows across sides less those within a side, as a share of both",
    "follower_gini": "How unequally followers are spread, from 0 to 1",
    "follows": "Follows at the end",
    "own_side_upvotes": "The share of votes on one's own side that are up",
    "other_side_upvotes": "The share of votes on the other side that are up",
    "same_side_replies": "The share of a debate's replies that answer their own side",
    "posts": "Posts, replies included",
    "replies": "Replies",
    "votes": "Votes",
    "downvote_share": "The share of votes that are down",
    "mean_valence": "How pleasant the mean mood is at the end, from −1 to 1",
    "mutual_relations": "The share of reply relations that are mutual",
    "mean_reply_depth": "The mean depth of a reply",
    "top_tenth_share": "The share of posts by the most active tenth",
    "first_up_next": "After a random upvote: how much likelier the first reader is to vote up",
    "first_up_score": "After a random upvote: how much higher the score from real votes ends",
    "first_down_next": "After a random downvote: how much likelier the first reader is to vote up",
    "first_down_score": "After a random downvote: how much higher the score from real votes ends",
}
OVER_TIME = ("polarisation", "mean_stance", "ei_index", "follower_gini", "mean_valence", "posts", "votes")


def so_far() -> Figures:
    """Those of `OVER_TIME`."""
    found = _state() | opinions(Post.objects.none(), Vote.objects.none())
    return {name: found[name] for name in OVER_TIME}


def at_the_end() -> Figures:
    posts, votes = Post.public(), Vote.objects.all()
    found = _state() | opinions(posts, votes) | conversation(posts) | _herding()
    found["replies"] = posts.filter(depth__gt=0).count()
    found["downvote_share"] = ratio(votes.filter(value=-1).count(), found["votes"])
    return {name: found.get(name) for name in MEASURES}


def _state() -> Figures:
    valences = [citizen.pad.valence for citizen in queries.active().order_by("pk")]
    return {
        "posts": Post.public().count(),
        "votes": Vote.objects.count(),
        "mean_valence": ratio(sum(valences), len(valences)),
    }


def _herding() -> Figures:
    """Posts that were given a first vote at random, against those that might have been."""
    if not (posts := Post.objects.exclude(first_vote=None)).exists():
        return {}
    first_read: dict[int, bool] = {}
    for session in Session.objects.order_by("id").iterator():
        for post, action in session.acts:
            first_read.setdefault(post, action is Action.UPVOTE)
    groups: defaultdict[tuple[int | None, str], list[float]] = defaultdict(list)
    for pk, given, up, down in posts.order_by("pk").values_list("pk", "first_vote", "upvotes", "downvotes"):
        groups[given, "score"].append(up - down)
        groups[given, "next"] += [first_read[pk]] if pk in first_read else []
    return {
        f"first_{name}_{what}": ratio(fmean(treated) - fmean(control), abs(fmean(control)))
        for name, given in (("up", 1), ("down", -1))
        for what in ("next", "score")
        if (treated := groups[given, what]) and (control := groups[0, what])
    }
