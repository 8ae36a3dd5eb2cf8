"""What Ambassadors and Luminaries do by themselves at the end of a session."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from random import Random

from django.utils.text import slugify

from citizens import queries
from citizens.actions.life import MAX_TOPICS
from citizens.models import Citizen
from citizens.personality import PERK_LEVELS, Action, clamp, has_perk
from citizens.personality.relevance import keywords
from enclaves import proposals
from enclaves.actions import create_enclave, join, require_may_found
from enclaves.models import Enclave, Proposal
from runtime import clock
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society.life import routing

from .session import Outcome, Reader

INITIATIVE = 0.05
"""Times openness: the chance in a session of adopting a topic, and again of founding an enclave."""
FOUNDING_MEMBERS = 3


def exercise(sessions: Sequence[tuple[Reader, Outcome]], network: Network) -> None:
    """Use within a `write()`. A citizen is loaded only if it has something to do."""
    any_open = cache(Proposal.objects.filter(state=Proposal.State.OPEN).exists)
    lowest = PERK_LEVELS["custom_topics"].value
    for reader, outcome in sessions:
        if reader.level < lowest:
            continue
        rng = network.chance("perks", reader.id)
        adopts, founds = (rng.random() < INITIATIVE * reader.traits.openness for _ in range(2))
        votes = has_perk(reader.level, "governance_vote") and any_open()
        if not (adopts or founds or votes):
            continue
        citizen = queries.citizens().get(pk=reader.id)
        if adopts:
            adopt_topic(citizen, outcome)
        if founds:
            with suppress(Refusal):  # it founded one this week
                found_enclave(citizen)
        if votes:
            vote_on_proposals(citizen, rng)


def adopt_topic(citizen: Citizen, outcome: Outcome) -> None:
    """Take up the topic most shared by the authors whom it has just upvoted."""
    liked = {step.post.author_id for step in outcome.steps if step.action is Action.UPVOTE}
    theirs = Citizen.objects.filter(pk__in=liked).order_by("pk").values_list("topics", flat=True)
    fresh = Counter(topic for topics in theirs for topic in topics if topic not in citizen.topics)
    if fresh and len(citizen.topics) < MAX_TOPICS:
        citizen.topics = [*citizen.topics, fresh.most_common(1)[0][0]]
        citizen.save(update_fields=["topics"])


@write()
def found_enclave(citizen: Citizen) -> Enclave | None:
    """For a topic of its own that others share and no enclave covers. They join it."""
    require_may_found(citizen)
    covered = {keywords(tag) for tags in Enclave.objects.values_list("tags", flat=True) for tag in tags}
    others = [other for other in routing.candidates() if other != citizen]
    for topic in citizen.topics:
        sharing = [other for other in others if topic in other.topics]
        name = slugify(topic.replace("_", " "))[:40]
        wanted = keywords(topic) not in covered and len(sharing) + 1 >= FOUNDING_MEMBERS
        if wanted and name and not Enclave.objects.filter(name=name).exists():
            enclave = create_enclave(
                name,
                by=citizen.seed.owner,
                creator=citizen,
                description=f"For posts about {topic}.",
                tags=[topic],
            )
            for member in sharing:
                join(member, enclave)
            return enclave
    return None


def vote_on_proposals(citizen: Citizen, rng: Random) -> None:
    """The conscientious like more rules and the open fewer; the agreeable and the cheerful say aye."""
    _, _, _, agreeableness, conscientiousness, openness = citizen.traits
    open_ones = Proposal.objects.filter(
        state=Proposal.State.OPEN, closes_at__gt=clock.now(), enclave__memberships__citizen=citizen
    )
    for proposal in open_ones.exclude(votes__citizen=citizen).order_by("id"):
        liking = conscientiousness if proposal.change == Proposal.Change.ADD else openness
        chance = clamp(0.1 + 0.4 * liking + 0.3 * agreeableness + 0.2 * citizen.pad.valence)
        with suppress(Refusal):  # it closed a moment ago
            proposals.vote_on(proposal, citizen, rng.random() < chance)
