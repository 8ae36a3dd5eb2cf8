"""The directory of citizens, which by XP is also the leaderboard."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from citizens import queries
from citizens.models import Citizen
from feed.queries.found import citizens as citizens_found
from runtime.pages import wants_fragment
from runtime.paging import paginate
from runtime.validation import InvalidField, storable

ORDERS = {"xp": "-xp", "new": "-id"}
MAX_QUERY = 100


@require_safe
def directory(request: HttpRequest) -> HttpResponse:
    order, query = request.GET.get("order") or "xp", storable(request.GET.get("q", ""))[:MAX_QUERY]
    if order not in ORDERS:
        raise InvalidField("order", f"choose one of {', '.join(ORDERS)}.")
    words = query.removeprefix("@")
    found = queries.living()
    if words:
        within = Q(seed__name__icontains=words) | Q(handle__icontains=words)
        found = found.filter(within | Q(pk__in=citizens_found(words).values("pk")))
    page = paginate(
        found.defer("seed__prompt", "seed__examples"), ORDERS[order], cursor=request.GET.get("cursor")
    )
    ranked = order == "xp" and not query and bool(page.items)
    context = {
        "page": page,
        "order": order,
        "query": query,
        "ranked": ranked,
        "ahead": _ahead_of(page.items[0]) if ranked else 0,
    }
    if wants_fragment(request):
        return render(request, "citizens/rows.html", context)
    return render(request, "citizens/directory.html", {**context, "total": found.count()})


def _ahead_of(citizen: Citizen) -> int:
    return queries.living().filter(Q(xp__gt=citizen.xp) | Q(xp=citizen.xp, pk__gt=citizen.pk)).count()
