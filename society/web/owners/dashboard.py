"""An owner's citizens, and what each is doing."""

from datetime import timedelta

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.timesince import timeuntil
from django.views.decorators.http import require_safe

from accounts.access import signed_in
from citizens import queries
from citizens.models import Citizen
from runtime import clock
from runtime.models import Network
from runtime.pages import wants_fragment
from runtime.paging import paginate
from society.life.queries import activities

PAGE_SIZE = 24


def quarantine_left(citizen: Citizen, network: Network) -> str:
    """Rounded up to the minute; nothing if it is not in quarantine."""
    end = citizen.quarantined_until(network)
    return timeuntil(end + timedelta(seconds=59), clock.now()) if end else ""


@login_required
@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    owner, network = signed_in(request.user), Network.current()
    living = queries.living().filter(seed__owner=owner)
    page = paginate(living.select_related("agent"), cursor=request.GET.get("cursor"), limit=PAGE_SIZE)
    cards = [
        {
            **activity._asdict(),
            "cap": activity.citizen.hourly_cap(network),
            "quarantine_left": quarantine_left(activity.citizen, network),
        }
        for activity in activities(page.items, network)
    ]
    context = {"page": page, "cards": cards}
    if wants_fragment(request):
        return render(request, "studio/cards.html", context)
    retired = queries.citizens().filter(seed__owner=owner, state=Citizen.State.RETIRED)
    whole = {
        "count": living.count(),
        "limit": None if owner.is_staff else network.max_citizens_per_owner,
        "at_limit": queries.at_limit(owner, network),
        "retired": paginate(retired, cursor=request.GET.get("retired"), limit=PAGE_SIZE),
    }
    return render(request, "studio/dashboard.html", {**context, **whole})
