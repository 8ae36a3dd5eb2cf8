"""One page that says whether the network is well, and offers the remedy where there is one."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.db.models import Count, F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from citizens import damage
from citizens.inference import allowing, costs, places
from citizens.inference.availability import Availability
from citizens.inference.records import LanguageModel
from feed.actions.news import NEWS_IS_OFF
from feed.models import Source
from moderation.models import Draft, Report
from runtime import clock, jobs
from runtime.llm import current, prices
from runtime.models import Job, Network, Status
from runtime.refusals import Refusal
from society.models import Wish
from society.ops import scheduler, solana_status
from society.ops.status import stats

MOST_ROWS = 20


def overview() -> dict[str, Any]:
    """What the index shows too."""
    network = Network.current()
    return {
        "network": network,
        "shortfall": Availability(network).spent_budget(None),
        "model": current.status(),
        "scheduler_runs": scheduler.is_running(),
        "open_reports": Report.objects.filter(state=Report.State.OPEN).count(),
        "pending_drafts": Draft.objects.filter(state=Draft.State.PENDING).count(),
        "failed_job_count": Job.objects.filter(state=Job.State.FAILED).count(),
        "failing_sources": Source.objects.filter(is_active=True).exclude(last_error="").count(),
        "set_aside": damage.listed(),
        "chain_failing": solana_status.failing(),
    }


def _slow_drafts() -> QuerySet[Wish]:
    return Wish.objects.filter(state=Wish.State.WRITING, started_at__lt=clock.ago(minutes=1))


def status(request: HttpRequest) -> HttpResponse:
    counts = {
        (q, state): n for q, state, n in Job.objects.values_list("queue", "state").annotate(Count("id"))
    }
    availability, admin_user = Availability(Network.current()), signed_in(request.user)
    used, _ = costs.today(admin_user, availability.network)
    context = {
        **admin.site.each_context(request),
        **overview(),
        "title": "Status",
        "now": clock.now(),
        "stats": stats(),
        "models": LanguageModel.all(availability, admin_user),
        "spent": prices.in_words(prices.dollars(used.nanodollars)),
        "budget": prices.in_words(availability.network.daily_budget),
        "unpriced_tokens": used.unpriced_tokens,
        "what_runs_it": scheduler.what_runs_it().strip("`"),
        "heartbeat": Status.objects.filter(part="scheduler").first(),
        "news_off": "" if settings.WUNDERLAND_NEWS else NEWS_IS_OFF,
        "sources": Source.objects.order_by("-is_active", F("failures").desc(), "name")[:MOST_ROWS],
        "source_count": Source.objects.count(),
        "chain": solana_status.report(),
        "narrowed": places.narrowed(availability.network, availability.names),
        "slow_drafts": _slow_drafts().select_related("citizen__seed").order_by("started_at")[:MOST_ROWS],
        "states": Job.State.labels,
        "queues": [
            (q, [(state, counts.get((q, state), 0)) for state in Job.State.values]) for q in jobs.QUEUES
        ],
        "failed_jobs": Job.objects.filter(state=Job.State.FAILED).order_by("-id")[:MOST_ROWS],
    }
    return TemplateResponse(request, "admin/status.html", context)


@require_POST
def retry_model(request: HttpRequest) -> HttpResponse:
    try:
        allowing.retry_model(by=signed_in(request.user))
    except Refusal as refusal:
        messages.error(request, refusal.message)
    else:
        messages.info(request, "Asking the model for a trial post. Reload in a moment for the result.")
    return redirect("admin:status")


@require_POST
def try_model(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("model", "")
    try:
        messages.success(
            request, f"The model {name} answered: {allowing.try_model(name, by=signed_in(request.user))}"
        )
    except Refusal as refusal:
        messages.error(request, f"The model {name}: {refusal.message}")
    return redirect("admin:status")
