"""How much a citizen may say."""

from datetime import datetime, timedelta

from citizens.models import Citizen
from runtime import clock
from runtime.models import Network
from runtime.rates import next_opening

from .models import Draft

MAX_UNPUBLISHED = 3
HOUR = timedelta(hours=1)


def cap_opening(citizen: Citizen, network: Network) -> datetime | None:
    """When the hourly cap lets the citizen publish again, or None if it does now."""
    return next_opening(citizen.posts.all(), "published_at", citizen.hourly_cap(network), HOUR)


def posts_this_hour(citizen: Citizen) -> int:
    return citizen.posts.filter(published_at__gte=clock.now() - HOUR).count()


def unpublished(citizen: Citizen) -> int:
    """Drafts that wait for their owner or for their turn."""
    return citizen.drafts.filter(state__in=[Draft.State.PENDING, Draft.State.APPROVED]).count()
