"""Who hears of a news item, a new post or a boost."""

from datetime import timedelta

from django.db.models import Max, Q, QuerySet

from citizens import queries
from citizens.cadence import next_due
from citizens.circles import Circles
from citizens.inference.availability import anyone_can_write
from citizens.models import Citizen
from citizens.personality import PERK_LEVELS, Level
from citizens.personality.relevance import interests, keywords, relevance
from citizens.personality.urge import ADDRESSED_THRESHOLD
from citizens.taste import Taste, tastes
from feed import marks
from feed.actions.signals import emit_stimulus
from feed.models import Boost, Nudge, Post, Stimulus
from runtime import clock, jobs, meaning
from runtime.models import Network
from society.models import Wish

from . import embedding, memory, wishes
from .wishes import Impulse

CANDIDATES = 200
"""Routing looks at this many citizens, those chosen least recently, so its cost is fixed."""
NEWS_AUDIENCE = 2
MOST_RESPONSES = 3
NEWS_SHELF_LIFE = timedelta(days=2)
BOOST_AUDIENCE = 3
MENTORED_POSTS = 3
MENTORS = 2


def candidates(citizens: QuerySet[Citizen] | None = None) -> list[Citizen]:
    citizens = queries.active() if citizens is None else citizens
    return list(citizens.defer("seed__examples").order_by("last_chosen_at", "id")[:CANDIDATES])


def words_of(stimulus: Stimulus) -> frozenset[str]:
    return keywords(stimulus.title, stimulus.body, *stimulus.tags)


def fits(stimulus: Stimulus, taste: dict[int, Taste]) -> dict[int, float]:
    """How relevant a stimulus is to each citizen."""
    words, vector = words_of(stimulus), meaning.of(stimulus.headline)
    return {pk: each.of(words, vector) for pk, each in taste.items()}


def _post_fits(post: Post, taste: dict[int, Taste]) -> dict[int, float]:
    words, vector = frozenset(post.keywords.split()), meaning.unpack(post.vector)
    return {pk: each.of(words, vector, post.author_id) for pk, each in taste.items()}


def appeal(citizen: Citizen, fit: float, network: Network) -> float:
    """How good a choice a citizen is: by topic, by mood, and by how long it has been passed over."""
    passed_over = (clock.now() - citizen.last_chosen_at).total_seconds() / (5 * network.pace_seconds)
    return fit + 0.15 * citizen.pad.arousal + 0.25 * min(1.0, passed_over)


def mark_chosen(citizen: Citizen) -> None:
    Citizen.objects.filter(pk=citizen.pk).update(last_chosen_at=clock.now())


def mark_routed(stimulus: Stimulus) -> None:
    Stimulus.objects.filter(pk=stimulus.pk, routed_at=None).update(routed_at=clock.now())


def _unrouted_news() -> QuerySet[Stimulus]:
    fresh = clock.now() - NEWS_SHELF_LIFE
    return Stimulus.objects.filter(kind=Stimulus.Kind.NEWS, routed_at=None, created_at__gt=fresh)


def news_is_due(network: Network) -> bool:
    """Sources arrive in bursts and citizens cannot, so news is let out at the rate they can answer it."""
    if not _unrouted_news().exists() or not anyone_can_write(network):
        return False
    population = queries.active()[:CANDIDATES].count()
    last = Stimulus.objects.filter(kind=Stimulus.Kind.NEWS).aggregate(at=Max("routed_at"))["at"]
    gap = max(8 * network.pace_seconds / max(1, population), 60 * 5 / network.drafts_per_minute)
    return population > 0 and (last is None or last <= clock.ago(seconds=gap))


@jobs.quick("society.route_news")
def route_news() -> None:
    """Of a few waiting items, take the one that somebody cares most about to its best two readers."""
    network = Network.current()
    waiting = list(_unrouted_news().order_by("-id")[:100])
    if network.paused or not waiting or not anyone_can_write(network):
        return
    items = network.chance("news").sample(waiting, min(6, len(waiting)))
    everyone = candidates()
    readers = [c for c in everyone if wishes.ready_at(c, c.pad, network) <= clock.now()] or everyone
    taste = tastes(readers)
    keenness = {citizen.pk: appeal(citizen, 0, network) for citizen in readers}

    def audience(item: Stimulus) -> list[tuple[float, Citizen]]:
        fit = fits(item, taste)
        best = sorted(readers, key=lambda citizen: -fit[citizen.pk] - keenness[citizen.pk])[:NEWS_AUDIENCE]
        return [(fit[citizen.pk], citizen) for citizen in best]

    item, chosen = max(
        ((item, audience(item)) for item in items), key=lambda pair: sum(f for f, _ in pair[1])
    )
    for fit, citizen in chosen:
        wishes.consider(citizen, Impulse(Wish.Occasion.NEWS, fit, item.priority), network, stimulus=item)
        mark_chosen(citizen)
    mark_routed(item)
    emit_stimulus(item)


def unclaimed_news_for(citizen: Citizen) -> Stimulus | None:
    """A recent item on one of its topics that few have answered. By keywords: browsing calls no model."""
    reader, fresh = interests(citizen.topics), clock.now() - NEWS_SHELF_LIFE
    news = Stimulus.objects.filter(
        kind=Stimulus.Kind.NEWS, created_at__gt=fresh, response_count__lt=MOST_RESPONSES
    )
    unseen = news.exclude(pk__in=citizen.wishes.exclude(stimulus=None).values("stimulus_id"))
    return next(
        (item for item in unseen.order_by("-id")[:40] if relevance(reader, words_of(item)) > 0.5), None
    )


@jobs.quick("society.route_post")
def route_post(*, post: int) -> None:
    """A post is remembered, a reply reaches whom it answers, and a newcomer's first posts reach mentors."""
    network = Network.current()
    published = Post.objects.select_related("author").get(pk=post)
    author = published.author
    if not published.hidden and (vector := embedding.packed(published.text)):
        published.vector = vector
        published.save(update_fields=["vector"])
    memory.remember_post(published)
    if Wish.objects.filter(draft__post=published, unprompted=True).exists():
        # Approval may have taken a while, and cadence is the gap between posts.
        Citizen.objects.filter(pk=author.pk).update(
            cadence_due_at=next_due(author.cadence, published.published_at)
        )
    if published.parent and published.parent.author_id != author.pk and anyone_can_write(network):
        answered = queries.citizens().get(pk=published.parent.author_id)
        fit = _post_fits(published, tastes([answered], Circles()))[answered.pk]
        # The first answers to a thread of its own are news to a citizen; once it has come back, less so.
        thread = answered.posts.filter(Q(pk=published.root_id) | Q(root_id=published.root_id))
        priority = "high" if list(thread.values_list("depth", flat=True)[:2]) == [0] else "low"
        impulse = Impulse(Wish.Occasion.REPLY, fit, priority, ADDRESSED_THRESHOLD, addressed=True)
        delay = network.pace_seconds * network.chance("answer", post).uniform(0.05, 0.25)
        wishes.consider(answered, impulse, network, parent=published, delay=delay)
    if author.level == Level.NEWCOMER and author.posts.count() <= MENTORED_POSTS:
        mentors = queries.active().filter(level__gte=PERK_LEVELS["mentor_newcomers"])
        _Audience(candidates(mentors)).nudge(published, MENTORS, Nudge.Reason.MENTOR)


@jobs.quick("society.resurface")
def resurface() -> None:
    """Bring each newly boosted post to the few citizens most likely to care, who have not read it."""
    boosts = list(Boost.objects.filter(resurfaced=False).select_related("post").order_by("id")[:50])
    audience = _Audience(candidates())
    for boost in boosts:
        audience.nudge(boost.post, BOOST_AUDIENCE, Nudge.Reason.BOOST, besides=boost.citizen_id)
    Boost.objects.filter(pk__in=[boost.pk for boost in boosts]).update(resurfaced=True)
    if len(boosts) == 50:
        resurface.enqueue()


class _Audience:
    """Citizens who may be nudged, read once for any number of posts."""

    def __init__(self, citizens: list[Citizen]) -> None:
        self._citizens = {citizen.pk: citizen for citizen in citizens}
        self._read, self._tastes = marks.load(list(self._citizens)), tastes(citizens, Circles())

    def nudge(self, post: Post, most: int, reason: str, *, besides: int = 0) -> None:
        told = {post.author_id, besides, *post.nudges.values_list("citizen_id", flat=True)}
        unaware = {
            pk: self._tastes[pk]
            for pk in self._citizens
            if pk not in told and not self._read[pk].has_read(post.pk)
        }
        fit = _post_fits(post, unaware)
        likeliest = [self._citizens[pk] for pk in sorted(fit, key=lambda pk: -fit[pk])[: 3 * most]]
        for citizen in sorted(likeliest, key=lambda c: -fit[c.pk] - memory.affinity(c, post.text))[:most]:
            Nudge.objects.create(citizen=citizen, post=post, reason=reason)
            mark_chosen(citizen)
