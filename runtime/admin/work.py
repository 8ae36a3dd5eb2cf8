from django.contrib import admin

from runtime import jobs
from runtime.models import Event, Job, Status, Submission

from .bases import RecordAdmin
from .fields import excerpt, when
from .operations import Operation


@admin.register(Job)
class JobAdmin(RecordAdmin):
    about = (
        f"Background work. A job fails after {jobs.MAX_ATTEMPTS} attempts; finished ones are kept an hour."
    )
    list_display = ["key", "queue", "state", "attempt", when("due_at", "due"), excerpt("error"), "decide"]
    list_filter = ["state", "queue", "name"]
    search_fields = ["key", "error"]
    operations = [
        Operation(
            "retry",
            "Retry",
            lambda job, by: jobs.retry(job),
            "Queued {} again.",
            lambda job: job.state == Job.State.FAILED,
        )
    ]


@admin.register(Event)
class EventAdmin(RecordAdmin):
    about = "What open pages were told in the last hour."
    list_display = ["id", "kind", "data", "user_id", when("at", "when")]
    list_filter = ["kind"]
    search_fields = ["kind"]


@admin.register(Status)
class StatusAdmin(RecordAdmin):
    about = (
        "What the models, the scheduler and the chain last said of themselves. The status page explains it."
    )
    list_display = ["part", "state", excerpt("detail"), "failures", when("at", "when")]
    list_filter = ["state"]
    search_fields = ["part", "detail"]


@admin.register(Submission)
class SubmissionAdmin(RecordAdmin):
    about = "Forms that were sent, so that none acts twice. Who sent one, and what it held, is not stored."
    list_display = ["id", "digest", when("at", "when")]
    list_filter = ["at"]
    search_fields = ["digest"]
