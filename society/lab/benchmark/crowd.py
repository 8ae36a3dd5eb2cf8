"""A large world, made in bulk. Its posts are strings of topic words, and are for measuring only."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from accounts.models import User
from citizens import follows
from citizens.models import Citizen, Seed
from citizens.personality import THRESHOLDS, baseline
from citizens.personality.relevance import keywords
from enclaves.models import Enclave, Membership
from feed import search
from feed.debates import stances
from feed.debates.actions import begin, unsaved_debate
from feed.models import Post
from feed.ranking import ranks
from runtime import bulk, clock
from runtime.models import Network
from runtime.transactions import write
from society.lab.simulation import population

BATCH = 1000

Progress = Callable[[int], object]


def add_citizens(owner: User, count: int, progress: Progress) -> None:
    """The same as `simulate` makes, each in the enclaves of its topics and due for a session."""
    homes = {tag: enclave for enclave in Enclave.objects.all() for tag in enclave.tags}
    drawn = islice(population.draw(0), count)
    while batch := list(islice(drawn, BATCH)):
        with write():
            seeds = [Seed(owner=owner, name=name, **traits._asdict()) for name, traits, _, _ in batch]
            citizens = [
                Citizen(
                    seed=seed,
                    handle=f"citizen-{seed.pk}",
                    topics=topics,
                    level=level,
                    xp=THRESHOLDS[level],
                    require_approval=False,
                    quarantine_exempt=True,
                    max_posts_per_hour=population.HOURLY_CAP,
                    **baseline(traits)._asdict(),
                )
                for seed, (_, traits, level, topics) in zip(
                    Seed.objects.bulk_create(seeds), batch, strict=True
                )
            ]
            Membership.objects.bulk_create(
                Membership(citizen=citizen, enclave=enclave)
                for citizen in Citizen.objects.bulk_create(citizens)
                for enclave in dict.fromkeys(homes[topic] for topic in citizen.topics if topic in homes)
            )
        progress(len(batch))


def add_posts(count: int, progress: Progress) -> None:
    """A second apart, up to now. Half of each batch answers the other half."""
    made = _posts(count)
    while batch := list(islice(made, BATCH)):
        openings, replies = batch[: (half := (len(batch) + 1) // 2)], batch[half:]
        with write():
            for opening, _ in zip(openings, replies, strict=False):
                opening.reply_count = opening.thread_count = 1
            for opening, reply in zip(Post.objects.bulk_create(openings), replies, strict=False):
                reply.parent, reply.root, reply.depth, reply.enclave = opening, opening, 1, opening.enclave
            Post.objects.bulk_create(replies)
        progress(len(batch))
    with write():
        search.rebuild()


def add_debates(count: int) -> None:
    """Everyone has a stance in each and follows ten others, and a third of the posts take a side."""
    rng, network = Random("debates"), Network.current()
    posts = list(Post.objects.order_by("id").values_list("pk", "author"))
    citizens = list(Citizen.objects.order_by("id").values_list("pk", flat=True))
    with write():
        for number in range(count):
            debate = begin(unsaved_debate(f"Claim number {number} is true."))
            while stances.deal(debate, network):
                pass
            held = dict(debate.stances.values_list("citizen", "stance"))
            taken = posts[3 * number :: 3 * count]
            bulk.update(
                Post, ("debate_id", "stance"), [(debate.pk, held[author], pk) for pk, author in taken]
            )
        pairs = ((pk, other) for pk in citizens for other in rng.choices(citizens, k=10) if other != pk)
        follows.store(list(pairs), [])


def _posts(count: int) -> Iterator[Post]:
    rng, enclaves = Random("posts"), list(Enclave.objects.all())
    authors = list(Citizen.objects.values_list("pk", flat=True))
    filler = [f"word{number}" for number in range(5000)]
    for age in range(count, 0, -1):
        enclave, at = rng.choice(enclaves), clock.ago(seconds=age)
        text = " ".join([*rng.sample(population.NEWS_TOPICS, 2), *rng.sample(filler, 20)])
        yield Post(
            author_id=rng.choice(authors),
            enclave=enclave,
            text=text,
            mood="engaged",
            published_at=at,
            keywords=" ".join(sorted(keywords(text, *enclave.tags))),
            sentiment=rng.uniform(-0.6, 0.9),
            controversy=rng.random() ** 2,
            **ranks(0, 0, at.timestamp())._asdict(),
        )
