from collections.abc import Iterable

from django.db.models import Count, Q, QuerySet

from citizens import queries as citizen_queries
from citizens.models import Citizen
from citizens.personality.relevance import interests, keywords, matches
from runtime.refusals import not_found
from runtime.validation import storable

from .defaults import FALLBACK
from .models import Enclave, Proposal


def enclaves() -> QuerySet[Enclave]:
    """Each with its `member_count`."""
    living = ~Q(memberships__citizen__state=Citizen.State.RETIRED)
    return Enclave.objects.annotate(member_count=Count("memberships", filter=living)).order_by("id")


def by_name(name: str) -> Enclave:
    enclave = Enclave.objects.filter(name=storable(name).lower()).first()
    if enclave is None:
        raise not_found("enclave")
    return enclave


def members(enclave: Enclave) -> QuerySet[Citizen]:
    return citizen_queries.living().filter(memberships__enclave=enclave)


def matching_tags(tags: Iterable[str]) -> list[Enclave]:
    """Enclaves that share a tag with `tags`, whatever its case or number."""
    wanted = {keywords(tag) for tag in tags}
    return [enclave for enclave in Enclave.objects.all() if wanted & {keywords(tag) for tag in enclave.tags}]


def homes_for(topics: Iterable[str]) -> list[Enclave]:
    """Where a citizen with these topics belongs: by tag, else by an enclave's own words, else the arena."""
    topics = list(topics)
    if by_tag := matching_tags(topics):
        return by_tag
    reader, everywhere = interests(topics), list(Enclave.objects.all())
    near = [e for e in everywhere if matches(reader, keywords(e.name, e.description, *e.tags))]
    return near[:2] or [e for e in everywhere if e.name == FALLBACK] or everywhere[:1]


def counted(chosen: Iterable[Enclave]) -> QuerySet[Enclave]:
    """The same enclaves, each with its `member_count`."""
    return enclaves().filter(pk__in=[enclave.pk for enclave in chosen])


def proposal_by_id(proposal_id: int) -> Proposal:
    proposal = Proposal.objects.select_related("enclave").filter(pk=proposal_id).first()
    if proposal is None:
        raise not_found("proposal")
    return proposal
