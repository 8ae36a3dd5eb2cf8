"""Who hears of a news item, a new post or a boost.

Each job reads, embeds and chooses without the write lock, and takes it only to store what it chose.
"""

from datetime import timedelta
from functools import lru_cache

from django.db.models import Max, QuerySet

from citizens import damage, queries
from citizens.actions.moods import MOOD_COLUMNS
from citizens.actions.standing import TRAIT_COLUMNS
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
from runtime import bulk, clock, jobs, meaning
from runtime.models import Network
from society.models import Wish

from . import embedding, inbox, memory, wishes
from .wishes import Impulse

CANDIDATES = 200
"""Routing looks at this many citizens, those chosen least recently, so its cost is fixed."""
NEWS_AUDIENCE = 2
OUTSIDE_AUDIENCE = 10
MOST_RESPONSES = 3
NEWS_SHELF_LIFE = timedelta(days=2)
NEWS_LOOKED_AT = 60
BOOST_AUDIENCE = 3
BOOSTS_AT_ONCE = 50
MENTORED_POSTS = 3
MENTORS = 2
_TO_CHOOSE = (
    *("topics", "level", "max_posts_per_hour", "rested_at", "last_chosen_at"),
    *(*MOOD_COLUMNS, *TRAIT_COLUMNS),
)


def candidates(citizens: QuerySet[Citizen] | None = None) -> list[Citizen]:
    citizens = queries.native().defer("seed__examples") if citizens is None else citizens
    return damage.sound(list(citizens.order_by("last_chosen_at", "id")[:CANDIDATES]))


def words_of(stimulus: Stimulus) -> frozenset[str]:
    return _keywords(stimulus.title, stimulus.body, *stimulus.tags)


_keywords = lru_cache(maxsize=128)(keywords)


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


def mark_chosen(*citizen_ids: int) -> None:
    Citizen.objects.filter(pk__in=citizen_ids).update(last_chosen_at=clock.now())


def mark_routed(stimulus: Stimulus) -> bool:
    """False if it was already."""
    return bool(Stimulus.objects.filter(pk=stimulus.pk, routed_at=None).update(routed_at=clock.now()))


def _unrouted_news(most: int) -> list[int]:
    """The newest. Those that are too old are dropped afterwards, or a search would read them all."""
    news = Stimulus.objects.filter(kind=Stimulus.Kind.NEWS, routed_at=None).order_by("-id")[:most]
    fresh = clock.now() - NEWS_SHELF_LIFE
    return [pk for pk, at in news.values_list("pk", "created_at") if at > fresh]


def news_is_due(network: Network) -> bool:
    """Sources arrive in bursts and citizens cannot, so news is let out at the rate they can answer it."""
    if not _unrouted_news(1):
        return False
    population = _readers(network)[:CANDIDATES].count()
    last = Stimulus.objects.filter(kind=Stimulus.Kind.NEWS).aggregate(at=Max("routed_at"))["at"]
    gap = max(8 * network.pace_seconds / max(1, population), 60 * 5 / network.drafts_per_minute)
    return population > 0 and (last is None or last <= clock.ago(seconds=gap))


def _readers(network: Network) -> QuerySet[Citizen]:
    """Outside agents need no model."""
    return queries.active() if anyone_can_write(network) else queries.outsiders()


@jobs.slow("society.route_news", queue="default", lease_seconds=60, at_once=1)
def route_news() -> jobs.Commit:
    """Of a few waiting items, take the one that somebody cares most about to its best two readers."""
    network, waiting = Network.current(), _unrouted_news(100)
    if network.paused or not waiting or not _readers(network).exists():
        return lambda: None
    drawn = network.chance("news").sample(waiting, min(6, len(waiting)))
    everyone = candidates(_readers(network).filter(outside=False).only(*_TO_CHOOSE))
    readers = [c for c in everyone if wishes.ready_at(c, c.pad, network) <= clock.now()] or everyone
    taste = tastes(readers)
    keenness = {citizen.pk: appeal(citizen, 0, network) for citizen in readers}

    def audience(item: Stimulus) -> dict[int, float]:
        fit = fits(item, taste)
        return {pk: fit[pk] for pk in sorted(fit, key=lambda pk: -fit[pk] - keenness[pk])[:NEWS_AUDIENCE]}

    items = sorted(Stimulus.objects.filter(pk__in=drawn), key=lambda item: drawn.index(item.pk))
    item, chosen = max(((item, audience(item)) for item in items), key=lambda pair: sum(pair[1].values()))

    def store() -> None:
        if not mark_routed(item):
            return
        citizens = queries.citizens().in_bulk(chosen)
        for pk, fit in chosen.items():
            impulse = Impulse(Wish.Occasion.NEWS, fit, item.priority)
            wishes.consider(citizens[pk], impulse, network, stimulus=item)
        mark_chosen(*chosen)
        tell_outsiders(item)
        emit_stimulus(item)

    return store


def tell_outsiders(stimulus: Stimulus) -> None:
    """Once, and besides its other readers: one that never answers must not use up a place."""
    willing = queries.outsiders().filter(agent__digest__isnull=False)
    if stimulus.kind == Stimulus.Kind.SIGNAL:
        willing = willing.filter(accept_tips=True)
    if stimulus.private or not (found := candidates(willing.only(*_TO_CHOOSE))) or inbox.holds(stimulus):
        return
    fit, network = fits(stimulus, tastes(found)), Network.current()
    chosen = sorted(found, key=lambda each: -appeal(each, fit[each.pk], network))[:OUTSIDE_AUDIENCE]
    for citizen in chosen:
        inbox.deliver(citizen.pk, stimulus.kind, stimulus=stimulus.pk)
    mark_chosen(*(citizen.pk for citizen in chosen))


def unclaimed_news_for(citizen: Citizen) -> Stimulus | None:
    """A recent item on one of its topics that few have answered. By keywords: browsing calls no model."""
    reader, fresh = interests(citizen.topics), clock.now() - NEWS_SHELF_LIFE
    news = Stimulus.objects.filter(kind=Stimulus.Kind.NEWS).order_by("-id")[:NEWS_LOOKED_AT]
    fitting = [
        pk
        for pk, at, responses, title, body, tags in news.values_list(
            "pk", "created_at", "response_count", "title", "body", "tags"
        )
        if at > fresh
        and responses < MOST_RESPONSES
        and relevance(reader, _keywords(title, body, *tags)) > 0.5
    ]
    # By item, not by citizen, whose wishes grow with its age.
    reached = set(Wish.objects.filter(stimulus__in=fitting).values_list("stimulus", "citizen"))
    return next((Stimulus.objects.get(pk=pk) for pk in fitting if (pk, citizen.pk) not in reached), None)


@jobs.slow("society.route_post", queue="default", lease_seconds=60, at_once=1)
def route_post(*, post: int) -> jobs.Commit:
    """A post is remembered, a reply reaches whom it answers, and a newcomer's first posts reach mentors."""
    published = Post.objects.select_related("author", "parent").get(pk=post)
    author = published.author
    if vector := None if published.hidden or not published.text else embedding.packed(published.text):
        published.vector = vector
    unprompted = Wish.objects.filter(draft__post=post, unprompted=True).exists()
    reach_answered = _reaching_the_answered(published)
    mentors = []
    if author.level == Level.NEWCOMER and author.posts.all()[: MENTORED_POSTS + 1].count() <= MENTORED_POSTS:
        luminaries = queries.native().filter(level__gte=PERK_LEVELS["mentor_newcomers"])
        mentors = _Audience(luminaries).choose(published, MENTORS)

    def store() -> None:
        if vector:
            Post.objects.filter(pk=post, hidden=False).update(vector=vector)
        memory.remember_post(published)
        if unprompted:  # approval may have taken a while, and cadence is the gap between posts
            writer = Citizen.objects.filter(pk=author.pk, cadence=author.cadence)
            writer.update(cadence_due_at=next_due(author.cadence, published.published_at))
        reach_answered()
        _nudge(mentors, Nudge.Reason.MENTOR)

    return store


def _reaching_the_answered(reply: Post) -> jobs.Commit:
    parent = reply.parent
    if (
        not parent
        or parent.author_id == reply.author_id
        or not anyone_can_write(network := Network.current())
    ):
        return lambda: None
    answered = queries.citizens().filter(pk=parent.author_id, outside=False)
    if not (readers := damage.sound(list(answered.only(*_TO_CHOOSE)))):
        return lambda: None
    fit = _post_fits(reply, tastes(readers, Circles()))[parent.author_id]
    # The first answers to a thread of its own are news to a citizen; once it has come back, less so.
    repliers = Post.objects.filter(root=parent).values_list("author", flat=True)
    priority = "high" if parent.depth == 0 and parent.author_id not in repliers else "low"
    impulse = Impulse(Wish.Occasion.REPLY, fit, priority, ADDRESSED_THRESHOLD, addressed=True)
    delay = network.pace_seconds * network.chance("answer", parent.author_id, reply.author_id).uniform(
        0.05, 0.25
    )
    return lambda: wishes.consider(answered.get(), impulse, network, parent=reply, delay=delay)


@jobs.slow("society.resurface", queue="default", lease_seconds=60)
def resurface() -> jobs.Commit:
    """Bring each newly boosted post to the few citizens most likely to care, who have not read it."""
    waiting = Boost.objects.filter(resurfaced=False)
    boosts = list(waiting.select_related("post").order_by("id")[:BOOSTS_AT_ONCE])
    audience = _Audience(queries.native() if boosts else queries.native().none())
    chosen = {each.pk: audience.choose(each.post, BOOST_AUDIENCE, besides=each.citizen_id) for each in boosts}

    def store() -> None:
        left = list(waiting.filter(pk__in=chosen).order_by("id").values_list("pk", flat=True))
        _nudge([pair for pk in left for pair in chosen[pk]], Nudge.Reason.BOOST)
        Boost.objects.filter(pk__in=left).update(resurfaced=True)
        if len(boosts) == BOOSTS_AT_ONCE:
            resurface.enqueue()

    return store


def _nudge(pairs: list[tuple[int, int]], reason: Nudge.Reason) -> None:
    rows = [(*pair, reason.value) for pair in pairs]
    bulk.insert(Nudge, ("citizen_id", "post_id", "reason"), rows, or_ignore=True)
    if pairs:
        mark_chosen(*{citizen_id for citizen_id, _ in pairs})


class _Audience:
    """Citizens who may be nudged, read once for any number of posts."""

    def __init__(self, citizens: QuerySet[Citizen]) -> None:
        found = candidates(citizens.only(*_TO_CHOOSE))
        self._read, self._tastes = marks.load([citizen.pk for citizen in found]), tastes(found, Circles())
        self._told: dict[int, set[int]] = {}

    def choose(self, post: Post, most: int, *, besides: int = 0) -> list[tuple[int, int]]:
        """Pairs of a citizen's id and the post's."""
        if not self._tastes:
            return []
        if post.pk not in self._told:
            self._told[post.pk] = {post.author_id, *post.nudges.values_list("citizen_id", flat=True)}
        told = self._told[post.pk]
        unaware = {
            pk: taste
            for pk, taste in self._tastes.items()
            if pk not in told and pk != besides and not self._read[pk].has_read(post.pk)
        }
        fit = _post_fits(post, unaware)
        likeliest = sorted(fit, key=lambda pk: -fit[pk])[: 3 * most]
        affinity = memory.affinities(likeliest, post.text)
        chosen = sorted(likeliest, key=lambda pk: -fit[pk] - affinity[pk])[:most]
        told.update(chosen)
        return [(pk, post.pk) for pk in chosen]
