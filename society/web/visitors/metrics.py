"""`/metrics` for Prometheus. All but the request and socket figures come from the database."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db.models import Count, Max, Min, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from accounts.access import require_staff
from accounts.bearer import token_required
from citizens.models import Citizen, DailySpend
from feed.models import Post, Signal, Source
from moderation.models import Draft
from runtime import clock, jobs
from runtime.api.errors import respond
from runtime.live.hub import hub
from runtime.llm import current
from runtime.models import Job, Network, Status
from runtime.refusals import Refusal
from runtime.solana import health
from runtime.web.traffic import registry
from society.life.browsing import batch
from society.ops import scheduler, solana_status


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"wunderland_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, keys: Iterable[str], values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"wunderland_{name}", meaning, labels=[label])
    for key in keys:
        family.add_metric([key], values.get(key, 0))
    return family


def _counted(rows: QuerySet[Any], field: str) -> dict[str, float]:
    return dict(rows.values_list(field).annotate(Count("pk")))


class _World(Collector):
    def collect(self) -> Iterator[Metric]:
        now, unpublished = clock.now(), [Draft.State.PENDING, Draft.State.APPROVED]
        waits = {
            q: (now - at).total_seconds() for q, at in jobs.due().values_list("queue").annotate(Min("due_at"))
        }
        overdue = batch.due().aggregate(at=Min("next_session_at"))["at"] or now
        spent = DailySpend.objects.filter(day=now.date()).aggregate(sum=Sum("nanodollars", default=0))["sum"]
        failed, drafts = (
            Job.objects.filter(state=Job.State.FAILED),
            Draft.objects.filter(state__in=unpublished),
        )
        yield _gauge("scheduler_up", "1 if it ticked in the last minute.", scheduler.is_running())
        yield _gauge("paused", "1 while the network is paused.", Network.current().paused)
        yield _gauge(
            "model_up", "1 if the network's model is ready.", current.status().state == Status.State.READY
        )
        yield _gauge("browse_lag_seconds", "The longest overdue session.", (now - overdue).total_seconds())
        yield _gauges("job_lag_seconds", "The longest wait of a due job.", "queue", jobs.QUEUES, waits)
        yield _gauges(
            "jobs_due", "Jobs waiting for a worker.", "queue", jobs.QUEUES, _counted(jobs.due(), "queue")
        )
        yield _gauges(
            "jobs_failed", "Jobs that were given up.", "queue", jobs.QUEUES, _counted(failed, "queue")
        )
        yield _gauges(
            "citizens", "Citizens.", "state", Citizen.State.values, _counted(Citizen.objects.all(), "state")
        )
        yield _gauges("drafts", "Drafts not yet published.", "state", unpublished, _counted(drafts, "state"))
        yield _gauges(
            "signals", "Signals.", "state", Signal.State.values, _counted(Signal.objects.all(), "state")
        )
        yield _gauge(
            "last_post_id", "Rises with each post.", Post.objects.aggregate(id=Max("id", default=0))["id"]
        )
        yield _gauge("spent_dollars", "On models since midnight UTC.", spent / 1e9)
        failing = Source.objects.filter(is_active=True).exclude(last_error="").count()
        yield _gauge("sources_failing", "News sources whose last poll failed.", failing)
        yield _gauge(
            "chain_failing", "How many of payments and anchoring are failing.", solana_status.failing()
        )
        if balance := health.last_known("fee_lamports"):
            yield _gauge("fee_key_lamports", "When it was last used.", int(balance.detail))
        yield _gauge("sockets", "Open in this process.", len(hub))


registry.register(_World())
ProcessCollector(registry=registry)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        require_staff(request.user if request.user.is_authenticated else token_required(request))
    except Refusal as refusal:
        return respond(request, refusal)
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)
