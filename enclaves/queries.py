from collections.abc import Iterable

from django.db.models import Count, Q, QuerySet

from citizens import queries as citizen_queries
from citizens.models import Citizen
from citizens.personality import PERK_LEVELS
from citizens.personality.relevance import interests, keywords, matches
from runtime import meaning
from runtime.refusals import one
from runtime.validation import storable

from .defaults import FALLBACK
from .models import Enclave, Proposal

NEAR_MEANING = 0.4
"""The least cosine between a topic and a tag for their citizen and enclave to belong together."""


def enclaves() -> QuerySet[Enclave]:
    """Each with its `member_count`, and the `voter_count` of those who can vote on a proposal."""
    living = ~Q(memberships__citizen__state=Citizen.State.RETIRED)
    voting = Q(
        memberships__citizen__state=Citizen.State.ACTIVE,
        memberships__citizen__level__gte=PERK_LEVELS["governance_vote"],
    )
    return Enclave.objects.annotate(
        member_count=Count("memberships", filter=living), voter_count=Count("memberships", filter=voting)
    ).order_by("id")


def by_name(name: str) -> Enclave:
    return one(Enclave.objects.filter(name=storable(name).lower()), "enclave")


def members(enclave: Enclave) -> QuerySet[Citizen]:
    return citizen_queries.living().filter(memberships__enclave=enclave)


def matching_tags(tags: Iterable[str]) -> list[Enclave]:
    """Enclaves that share a tag with `tags`, whatever its case or number."""
    wanted = {keywords(tag) for tag in tags}
    return [enclave for enclave in Enclave.objects.all() if wanted & {keywords(tag) for tag in enclave.tags}]


def enclaves_for(topics: Iterable[str]) -> list[Enclave]:
    """Where a citizen with these topics belongs: by tag, else in the nearest two, else in the arena."""
    topics = list(topics)
    if by_tag := matching_tags(topics):
        return by_tag
    reader, everywhere = interests(topics), list(Enclave.objects.all())
    vectors = meaning.stack([meaning.of(topic) for topic in topics])

    def nearness(enclave: Enclave) -> float:
        if matches(reader, keywords(enclave.name, enclave.description, *enclave.tags)):
            return 1
        return max((meaning.closeness(vectors, meaning.of(tag)) or 0 for tag in enclave.tags), default=0)

    near = [e for e in sorted(everywhere, key=nearness, reverse=True)[:2] if nearness(e) >= NEAR_MEANING]
    return near or [e for e in everywhere if e.name == FALLBACK] or everywhere[:1]


def counted(chosen: Iterable[Enclave]) -> QuerySet[Enclave]:
    """The same enclaves, each with its `member_count`."""
    return enclaves().filter(pk__in=[enclave.pk for enclave in chosen])


def with_voters() -> QuerySet[Enclave]:
    """Those in which a proposal can pass."""
    return enclaves().filter(Q(voter_count__gt=0))


def proposal_by_id(proposal_id: int) -> Proposal:
    return one(Proposal.objects.select_related("enclave").filter(pk=proposal_id), "proposal")
