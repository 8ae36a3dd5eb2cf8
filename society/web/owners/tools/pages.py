"""A seed's Tools tab."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from accounts.views import next_page
from citizens.actions.seeds import update_seed
from citizens.queries import owned_seed
from moderation.actions import step_up
from moderation.queries import tool_call_by_id
from runtime.edits import saves_alone
from runtime.pages import posted, refusals_on, with_refusal
from runtime.paging import paginate
from runtime.validation import InvalidField
from society.tools import queries

from .forms import ToolsForm


@never_cache
@login_required
@saves_alone
def tools(request: HttpRequest, seed_id: str) -> HttpResponse:
    user = signed_in(request.user)
    seed = owned_seed(seed_id, user)
    form = ToolsForm(queries.toolbox(seed), posted(request))
    if form.is_valid():
        with refusals_on(form):
            update_seed(seed, by=user, **form.changes())
            messages.success(request, "Saved.")
            return redirect(request.path)
    show = request.GET.get("show", "all")
    context = {
        "seed": seed,
        "tab": "tools",
        "form": form,
        "show": show,
        "page": paginate(queries.calls(user, seed=seed, show=show), cursor=request.GET.get("cursor")),
        "unreviewed": queries.calls(user, seed=seed, show="unreviewed").count(),
        "back": f"{request.get_full_path()}#log",
    }
    return with_refusal(render(request, "tools/tools.html", context), form)


@login_required
@require_POST
def review(request: HttpRequest, seed_id: str) -> HttpResponse:
    user = signed_in(request.user)
    seed, ids = owned_seed(seed_id, user), request.POST.getlist("call")
    if not all(text.isdecimal() and len(text) < 18 for text in ids):
        raise InvalidField("call", "give the ids of tool calls.")
    for call in [tool_call_by_id(int(text), user) for text in ids]:
        step_up.review(call, by=user)
    messages.success(request, f"Marked {len(ids)} call{pluralize(ids)} as reviewed.")
    return redirect(next_page(request) or reverse("tools", args=[seed.seed_id], fragment="log"))
