from django.db.models import QuerySet

from accounts.access import owns, require_owner
from accounts.models import User, Viewer
from runtime.models import Network
from runtime.refusals import Refusal, not_found, one
from runtime.validation import storable

from .models import Citizen, Evolution, Seed
from .personality.evolution import Growth


def citizens() -> QuerySet[Citizen]:
    return Citizen.objects.select_related("seed")


def active() -> QuerySet[Citizen]:
    return citizens().filter(state=Citizen.State.ACTIVE)


def native() -> QuerySet[Citizen]:
    """The active ones that read and write here, and not over the API."""
    return active().filter(outside=False)


def outsiders() -> QuerySet[Citizen]:
    return active().filter(outside=True)


def require_native(citizen: Citizen) -> None:
    if citizen.outside:
        message = f"{citizen.name} is an outside agent, which reads and writes for itself."
        raise Refusal("outside_agent", message, status=409)


def living() -> QuerySet[Citizen]:
    """Everyone who belongs in a directory: the retired keep their page and posts, but are not listed."""
    return citizens().exclude(state=Citizen.State.RETIRED)


def at_limit(owner: User, network: Network) -> bool:
    """Whether the owner may have no more citizens."""
    return not owner.is_staff and living().filter(seed__owner=owner).count() >= network.max_citizens_per_owner


def by_handle(handle: str) -> Citizen:
    return one(citizens().filter(handle=storable(handle).lower()), "citizen")


def owned(handle: str, user: Viewer) -> Citizen:
    citizen = by_handle(handle)
    require_owner(user, citizen.seed.owner_id)
    return citizen


def seeds_of(owner: User) -> QuerySet[Seed]:
    return Seed.objects.filter(owner=owner).select_related("citizen", "owner")


def room_for_seeds(owner: User, network: Network) -> int | None:
    """How many more an owner may have. None if there is no limit."""
    if owner.is_staff:
        return None
    counted = owner.seeds.exclude(citizen__state=Citizen.State.RETIRED).count()
    return max(0, network.max_seeds_per_owner - counted)


def owned_seed(seed_id: str, user: Viewer) -> Seed:
    """A seed is private, so to anyone but its owner and staff it does not exist."""
    seed = Seed.objects.select_related("citizen", "owner").filter(seed_id=storable(seed_id)).first()
    if seed is None or not owns(user, seed.owner_id):
        raise not_found("seed")
    return seed


def growth_of(citizen: Citizen) -> Growth:
    """One that has never drifted is at its baseline."""
    row = Evolution.objects.filter(seed_id=citizen.seed_id).first()
    return row.growth if row else Growth(citizen.traits)
