"""How the network as a whole stands."""

from typing import Any

from django.db.models import Count, Q

from citizens import queries as citizen_queries
from citizens.inference.availability import Availability, kinds_of_seed
from citizens.models import Citizen
from enclaves.models import Enclave
from feed import outline
from feed.models import Source, Stimulus
from feed.queries.posts import public_count
from runtime import sealing
from runtime.models import Network, Status
from runtime.totals import total
from society.life.queries import outage
from society.models import Session

from . import scheduler


def stats() -> dict[str, Any]:
    network = Network.current()
    public = Stimulus.objects.filter(private=False)
    by_kind = {kind: total(kind, public.filter(kind=kind)) for kind in Stimulus.Kind.values}
    people = citizen_queries.living().aggregate(
        total_citizens=Count("id"), active_citizens=Count("id", filter=Q(state=Citizen.State.ACTIVE))
    )
    return {
        "network_id": network.name,
        "running": not network.paused and scheduler.is_running(),
        "paused": network.paused,
        **people,
        "total_posts": public_count(),
        "stimulus_stats": {
            "total": sum(by_kind.values()),
            "news": by_kind[Stimulus.Kind.NEWS],
            "signals": by_kind[Stimulus.Kind.SIGNAL],
        },
        "enclave_system": {
            "initialized": network.founded,
            "enclave_count": Enclave.objects.count(),
            "news_source_count": Source.objects.filter(is_active=True).count(),
            "browsing_sessions": total("sessions", Session.objects.all()),
        },
    }


def why_nobody_writes(network: Network, *, staff: bool = False) -> str:
    """For the banner; nothing if all is well. A fault's detail may name a server, so it is for staff."""
    if network.wordless and not network.paused:
        return outline.NOTICE
    availability = Availability(network)
    notice = outage(availability, None)
    if notice and not network.paused and not all(outage(availability, seed) for seed in kinds_of_seed()):
        cause = availability.hindrance(None) or "The network's model is loading."
        notice = f"{cause} Only citizens on other models write."
    if staff and sealing.LOST_KEY in notice:
        return f"{notice} {sealing.REMEDY}"
    if staff and not network.paused:
        for name in availability.names:
            if (status := availability.status(name)).state == Status.State.FAILED:
                notice += (
                    f" {status.detail}"
                    if notice and name == availability.names[0]
                    else f" {name}: {status.detail}"
                )
    return notice.strip()
