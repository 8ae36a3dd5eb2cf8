"""What an owner's citizens cost."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import signed_in
from citizens.inference import costs
from citizens.inference.records import Call, Costs
from runtime.models import Network
from runtime.paging import paginate


@login_required
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    calls = paginate(costs.calls_seen_by(user), cursor=request.GET.get("cursor"))
    context = {
        "costs": Costs.of(user, Network.current()),
        "calls": [Call.of(call, user) for call in calls.items],
        "next": calls.next,
        "days": costs.DAYS,
        "most_citizens": costs.MOST_CITIZENS,
    }
    return render(request, "studio/costs.html", context)
