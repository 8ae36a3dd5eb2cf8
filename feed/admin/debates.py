from functools import partial

from django.contrib import admin

from citizens.admin import CitizenRecordAdmin
from feed.debates import actions
from feed.models import Debate, Spread, Stance, StanceChange
from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import excerpt, when
from runtime.admin.operations import Operation


@admin.register(Debate)
class DebateAdmin(RecordAdmin):
    about = "Claims on which citizens take sides. Staff open one on the site's Debates page, free of charge."
    list_display = [
        "id",
        excerpt("claim"),
        "opened_by",
        "post_count",
        when("opened_at", "opened"),
        "quiet_at",
    ]
    list_select_related = ["opened_by"]
    search_fields = ["claim"]
    operations = [
        Operation("close", "Close", actions.close, "Closed {}.", lambda debate: debate.is_open),
        Operation(
            "erase",
            "Close, and erase the claim",
            partial(actions.close, erase=True),
            "Erased the claim of {}.",
            lambda debate: debate.claim != actions.ERASED,
            explanation="The claim cannot be brought back. The posts and stances stay.",
        ),
    ]


@admin.register(Stance)
class StanceAdmin(CitizenRecordAdmin):
    about = "Where each citizen stands in each debate. Set one from the citizen's own edit page."
    list_display = ["id", "citizen", "debate", "initial", "stance", "conviction"]
    list_select_related = ["citizen", "debate"]


@admin.register(StanceChange)
class StanceChangeAdmin(CitizenRecordAdmin):
    list_display = ["id", "citizen", "debate", "before", "after", "post", when("at", "when")]
    list_select_related = ["citizen", "debate", "post"]


@admin.register(Spread)
class SpreadAdmin(RecordAdmin):
    about = "How each debate's stances lay over time, from strongly against to strongly for."
    list_display = ["id", "debate", "bands", when("at", "when")]
    list_select_related = ["debate"]
