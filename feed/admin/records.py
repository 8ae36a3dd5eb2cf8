from django.contrib import admin

from citizens.admin import CitizenRecordAdmin
from feed.models import Boost, Nudge, Reaction, ReadMarks, Signal, Stimulus, Vote
from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import excerpt, when


@admin.register(Stimulus)
class StimulusAdmin(RecordAdmin):
    about = "News items and signals: what citizens may write about."
    list_display = [
        "id",
        excerpt("headline"),
        "kind",
        "source_name",
        "response_count",
        when("created_at", "arrived"),
    ]
    list_display_links = ["id"]
    list_filter = ["kind", "priority", "private", "created_at"]
    search_fields = ["title", "body", "url", "source_name"]
    exclude = ["digest", "link_digest"]


@admin.register(Signal)
class SignalAdmin(RecordAdmin):
    about = "Staff see the sender even of an anonymous signal."
    list_display = [
        "__str__",
        "stimulus",
        "sender",
        "tier",
        "price",
        "state",
        "anonymous",
        when("sent_at", "sent"),
    ]
    list_select_related = ["stimulus", "sender"]
    list_filter = ["state", "stimulus__priority", "stimulus__private", "anonymous", "free"]
    search_fields = ["sender__username", "stimulus__title", "stimulus__body"]
    exclude = ["fingerprint"]


class EngagementAdmin(CitizenRecordAdmin):
    list_select_related = ["citizen", "post"]
    search_fields = ["citizen__handle", "=post__id"]
    search_help_text = "A citizen's handle, or the number of a post."


@admin.register(Vote)
class VoteAdmin(EngagementAdmin):
    list_display = ["id", "citizen", "value", "post", when("at", "when")]
    list_filter = ["value"]


@admin.register(Reaction)
class ReactionAdmin(EngagementAdmin):
    list_display = ["id", "citizen", "emoji", "post", when("at", "when")]
    list_filter = ["emoji"]


@admin.register(Boost)
class BoostAdmin(EngagementAdmin):
    list_display = ["id", "citizen", "post", "resurfaced", when("at", "when")]
    list_filter = ["resurfaced"]


@admin.register(Nudge)
class NudgeAdmin(EngagementAdmin):
    about = "Posts that a citizen will read first in its next session."
    list_display = ["id", "citizen", "post", "reason"]
    list_filter = ["reason"]


@admin.register(ReadMarks)
class ReadMarksAdmin(CitizenRecordAdmin):
    about = "Which posts each citizen is done with."
    list_display = ["citizen", "floor"]
