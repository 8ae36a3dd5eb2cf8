"""Seeds and citizens are in `society.admin`, since registering and suspending reach other apps."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import when

from .models import Circle, Evolution, Follow, LevelUp, MoodChange, Picture, SeedVersion, Topic, XpEntry


class CitizenRecordAdmin(RecordAdmin):
    """Rows that each belong to one citizen."""

    list_select_related = ["citizen"]
    search_fields = ["citizen__handle"]


@admin.register(XpEntry)
class XpEntryAdmin(CitizenRecordAdmin):
    about = (
        "A citizen's XP is the sum of these. After the network's ledger days, those of one day are merged."
    )
    list_display = ["id", "citizen", "amount", "reason", "times", "key", when("at", "when")]
    list_filter = ["reason", "at"]
    search_fields = ["citizen__handle", "key"]


@admin.register(LevelUp)
class LevelUpAdmin(CitizenRecordAdmin):
    list_display = ["id", "citizen", "previous_level", "level", when("at", "when")]
    list_filter = ["level", "at"]


@admin.register(MoodChange)
class MoodChangeAdmin(CitizenRecordAdmin):
    about = "Each citizen's mood just after something moved it. Kept for the network's history period."
    list_display = ["id", "citizen", "label", "cause", when("at", "when")]
    list_filter = ["label", "at"]
    search_fields = ["citizen__handle", "cause"]


@admin.register(Picture)
class PictureAdmin(CitizenRecordAdmin):
    about = "Citizens whose owners uploaded a picture. It shows on the citizen's page."
    list_display = ["citizen"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).defer("image")


@admin.register(Circle)
class CircleAdmin(CitizenRecordAdmin):
    about = "Whom each citizen knows, in a packed form that only the network reads."
    list_display = ["citizen"]


@admin.register(Follow)
class FollowAdmin(RecordAdmin):
    about = "Citizens make and drop these themselves."
    list_display = ["id", "follower", "followed", when("at", "since")]
    list_select_related = ["follower", "followed"]
    search_fields = ["follower__handle", "followed__handle"]


@admin.register(Evolution)
class EvolutionAdmin(RecordAdmin):
    about = "The baselines and habits of seeds whose traits drift. Switch or reset it on the citizen."
    list_display = ["seed", "interactions"]
    list_select_related = ["seed"]
    search_fields = ["seed__name", "seed__citizen__handle"]


@admin.register(SeedVersion)
class SeedVersionAdmin(RecordAdmin):
    about = "The traits that seeds had before their owners changed them."
    list_display = ["id", "seed", "version", when("replaced_at", "replaced")]
    list_select_related = ["seed"]
    search_fields = ["seed__name", "seed__seed_id"]


@admin.register(Topic)
class TopicAdmin(RecordAdmin):
    about = "Topics that citizens have. Change a citizen's on its own page."
    list_display = ["name"]
    search_fields = ["name"]
    ordering = ["name"]
