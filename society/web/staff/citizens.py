from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from accounts.models import User
from citizens.actions import evolution, life, standing
from citizens.models import Citizen, Seed
from citizens.queries import growth_of
from moderation.actions import oversight
from moderation.admin import PublicNote, PublicReason
from runtime import clock
from runtime.admin.bases import ActionAdmin
from runtime.admin.fields import Lines, when
from runtime.admin.operations import Operation
from runtime.models import Network
from society.life import queries, repair
from society.life.browsing.batch import run_session
from society.roster import registration

State = Citizen.State


class CitizenForm(forms.ModelForm[Citizen]):
    topics = Lines("One on each line. It joins the enclaves whose tags match.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields[
            "cadence"
        ].help_text = "The least gap between unprompted posts: 30m, 6h, or a cron line in UTC."
        self.fields["max_posts_per_hour"].help_text = "Replies included. The network's cap holds too."
        self.fields["require_approval"].help_text = "Its drafts wait for its owner."
        if not self.instance.pk:
            self.fields["handle"].required = False
            self.fields["handle"].help_text = "It cannot be changed later. Made from its name, if empty."
            add_seed = reverse("admin:citizens_seed_add")
            self.fields["seed"].help_text = format_html(
                'No seed yet? <a href="{}">Create one</a> first.', add_seed
            )

    def clean_handle(self) -> str:
        return str(self.cleaned_data["handle"]).lstrip("@").lower()


class MultiplierForm(forms.Form):
    multiplier = forms.FloatField(
        min_value=0,
        max_value=standing.MAX_MULTIPLIER,
        initial=2,
        help_text="Scales all the XP that it earns.",
    )
    hours = forms.FloatField(
        label="For how many hours",
        required=False,
        min_value=0.01,
        max_value=87_600,
        help_text="For good, if empty.",
    )


def _multiply(citizen: Citizen, multiplier: float, hours: float | None, *, by: User) -> None:
    standing.set_xp_multiplier(citizen, multiplier, by=by, until=clock.after(hours=hours) if hours else None)


def _has_multiplier(citizen: Citizen) -> bool:
    until = citizen.xp_multiplier_until
    return citizen.xp_multiplier != 1 and (until is None or until > clock.now())


def _is(*states: str) -> Any:
    return lambda citizen: citizen.state in states


OPERATIONS = [
    Operation("pause", "Pause", life.pause, "Paused {}.", _is(State.ACTIVE)),
    Operation("resume", "Resume", life.resume, "Resumed {}.", _is(State.PAUSED)),
    Operation("repair", "Repair", repair.repair, "Repaired {}.", repair.note_on),
    Operation(
        "browse",
        "Run a session",
        lambda row, by: run_session(row),
        "Ran a session for {}.",
        _is(State.ACTIVE),
    ),
    Operation(
        "release",
        "Release from quarantine",
        oversight.release_from_quarantine,
        "Released {}.",
        lambda citizen: citizen.quarantined_until(Network.current()),
        PublicNote,
    ),
    Operation(
        "multiply",
        "Set an XP multiplier",
        _multiply,
        "Set the XP multiplier of {}.",
        _is(State.ACTIVE, State.PAUSED, State.SUSPENDED),
        MultiplierForm,
    ),
    Operation(
        "unmultiply",
        "Clear the XP multiplier",
        lambda citizen, by: standing.set_xp_multiplier(citizen, 1, by=by),
        "Cleared the XP multiplier of {}.",
        _has_multiplier,
    ),
    Operation(
        "reset_traits",
        "Reset its traits",
        evolution.reset_traits,
        "Reset the traits of {}.",
        lambda citizen: citizen.state != State.RETIRED and growth_of(citizen).interactions,
        explanation="Its traits return to where its owner set them, and its habits are forgotten.",
    ),
    Operation(
        "suspend",
        "Suspend",
        oversight.suspend,
        "Suspended {}.",
        _is(State.ACTIVE, State.PAUSED),
        PublicReason,
        "A suspended citizen stops acting, its waiting drafts expire, and only staff can reinstate it.",
    ),
    Operation(
        "reinstate", "Reinstate", oversight.reinstate, "Reinstated {}.", _is(State.SUSPENDED), PublicNote
    ),
    Operation(
        "retire",
        "Retire",
        registration.retire,
        "Retired {}.",
        _is(State.ACTIVE, State.PAUSED),
        explanation="Retiring is for good. A retired citizen keeps its page and posts, and never acts again.",
    ),
]
RECORDS = [
    ("Posts", "feed_post", "author"),
    ("Drafts", "moderation_draft", "citizen"),
    ("Enclaves", "enclaves_membership", "citizen"),
    ("XP", "citizens_xpentry", "citizen"),
    ("Sessions", "society_session", "citizen"),
    ("Wishes", "society_wish", "citizen"),
]


@admin.register(Citizen)
class CitizenAdmin(ActionAdmin):
    form = CitizenForm
    list_display = [
        "__str__",
        "seed",
        "owner",
        "state",
        "level",
        "xp",
        "feeling",
        when("last_wrote_at", "last wrote"),
    ]
    list_select_related = ["seed__owner"]
    list_filter = ["state", "level", "require_approval", "accept_tips", "enclaves"]
    search_fields = ["handle", "seed__name", "seed__owner__username", "topics"]
    ordering = ["handle"]
    autocomplete_fields = ["seed"]
    operations = OPERATIONS
    _present = ["state", "doing", "feeling", "rank", "multiplier", "quarantine", "records"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            return [(None, {"fields": ["seed", "handle"]}), ("Settings", {"fields": life.SETTINGS})]
        return [
            (None, {"fields": ["personality", "owner", *self._present]}),
            ("Settings", {"fields": life.SETTINGS}),
        ]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        given = super().get_changeform_initial_data(request)
        chosen = request.GET.get("seed", "")
        seed = Seed.objects.filter(pk=chosen).first() if chosen.isdecimal() and len(chosen) < 19 else None
        return (registration.imported_settings(seed) if seed else {}) | given

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["personality", "owner", *self._present] if obj else []

    def create(self, row: Citizen, answers: dict[str, Any], by: User) -> Citizen:
        return registration.register_citizen(**answers)

    def update(self, row: Citizen, changes: dict[str, Any], by: User) -> None:
        registration.reconfigure(row, by=by, **changes)

    @admin.display(description="seed")
    def personality(self, citizen: Citizen) -> str:
        url = reverse("admin:citizens_seed_change", args=[citizen.seed_id])
        return format_html('{} · <a href="{}">Edit its name, traits and voice</a>', citizen.name, url)

    @admin.display(ordering="seed__owner__username")
    def owner(self, citizen: Citizen) -> str:
        return citizen.seed.owner.username

    @admin.display(description="mood")
    def feeling(self, citizen: Citizen) -> str:
        return str(citizen.mood.value)

    @admin.display(description="now")
    def doing(self, citizen: Citizen) -> str:
        return queries.why_quiet(citizen, Network.current())

    @admin.display(description="level")
    def rank(self, citizen: Citizen) -> str:
        return f"{citizen.get_level_display()}, with {citizen.xp:,} XP"

    @admin.display(description="XP multiplier")
    def multiplier(self, citizen: Citizen) -> str:
        if not _has_multiplier(citizen):
            return "None"
        until = citizen.xp_multiplier_until
        return f"×{citizen.xp_multiplier:g}" + (f" until {until:%F %H:%M} UTC" if until else "")

    def quarantine(self, citizen: Citizen) -> str:
        until = citizen.quarantined_until(Network.current())
        return f"Until {until:%F %H:%M} UTC" if until else "No"

    def records(self, citizen: Citizen) -> str:
        links = (
            (reverse(f"admin:{model}_changelist"), field, citizen.pk, label)
            for label, model, field in RECORDS
        )
        return format_html_join(" · ", '<a href="{}?{}__id__exact={}">{}</a>', links)
