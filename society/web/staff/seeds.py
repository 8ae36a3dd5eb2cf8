from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.html import format_html

from accounts.models import User
from citizens.actions.seeds import create_seed, update_seed
from citizens.models import Seed
from citizens.personality import PRESETS, TRAIT_NAMES
from runtime.admin.bases import ActionAdmin
from runtime.admin.fields import Lines, excerpt, when

ARROW, REPLY = " => ", "Reply to: "


def _line(example: dict[str, Any]) -> str:
    cue = (REPLY if example.get("reply") else "") + example.get("cue", "")
    return " ".join((f"{cue}{ARROW}{example['text']}" if cue else example["text"]).split())


def _example(line: str) -> dict[str, Any]:
    cue, _, text = line.partition(ARROW) if ARROW in line else ("", "", line)
    mark = REPLY.strip()
    return {"cue": cue.removeprefix(mark), "text": text, "reply": cue.startswith(mark)}


class SeedForm(forms.ModelForm[Seed]):
    preset = forms.ChoiceField(
        choices=[("", "None"), *((name, name.replace("_", " ").capitalize()) for name in PRESETS)],
        required=False,
        help_text="Gives every trait that is left empty below.",
    )
    examples = Lines(
        "One post on each line, in its own voice. To show what prompted it, write “headline => post” or "
        "“Reply to: their post => reply”. With none, examples are chosen by its traits.",
        rows=8,
        label="Voice examples",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["examples"] = [_line(example) for example in self.instance.examples]
        for name in TRAIT_NAMES:
            self.fields[name].widget.attrs.update(min=0, max=1)
            # A trait that drifts while the form is open was not edited.
            self.fields[name].show_hidden_initial = bool(self.instance.pk)
            if not self.instance.pk:
                self.fields[name].required, self.initial[name] = False, None

    def clean_examples(self) -> list[dict[str, Any]]:
        """A line that was left alone keeps its example exactly, line breaks and all."""
        kept = {_line(example): example for example in self.instance.examples}
        return [kept.get(line) or _example(line) for line in self.cleaned_data["examples"]]


def _take_traits(answers: dict[str, Any]) -> dict[str, object]:
    given = {name: answers.pop(name, None) for name in TRAIT_NAMES}
    return {name: value for name, value in given.items() if value is not None}


def _registration_url(seed: Seed) -> str:
    return f"{reverse('admin:citizens_citizen_add')}?seed={seed.pk}"


@admin.register(Seed)
class SeedAdmin(ActionAdmin):
    about = (
        "A seed is who an agent is: its name, traits and voice. Register it, and it lives here as a citizen."
    )
    form = SeedForm
    list_display = ["name", "lives_as", "owner", excerpt("bio"), when("created_at", "created")]
    list_select_related = ["owner", "citizen"]
    list_filter = [("citizen", admin.EmptyFieldListFilter), "created_at"]
    search_fields = ["name", "seed_id", "bio", "owner__username"]
    autocomplete_fields = ["owner"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        traits = [*TRAIT_NAMES] if obj else ["preset", *TRAIT_NAMES]
        traits += ["personality_enabled", "evolves"]
        return [
            (None, {"fields": ["name", "owner", "bio", *(["lives_as", "seed_id"] if obj else [])]}),
            ("Personality", {"description": "Each trait is from 0 to 1.", "fields": traits}),
            ("Voice", {"fields": ["prompt", "examples", "language"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["owner", "lives_as", "seed_id"] if obj else []

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"owner": request.user.pk}

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        if request.GET.get("model_name") == "citizen":  # the chooser on a new citizen's form
            queryset = queryset.filter(citizen=None)
        return super().get_search_results(request, queryset, search_term)

    def create(self, row: Seed, answers: dict[str, Any], by: User) -> Seed:
        traits = _take_traits(answers)
        return create_seed(traits=traits, **answers)

    def update(self, row: Seed, changes: dict[str, Any], by: User) -> None:
        traits = _take_traits(changes)
        changes.pop("preset", None)
        update_seed(row, by=by, traits=traits, **changes)

    def response_add(self, request: HttpRequest, obj: Seed, post_url_continue: Any = None) -> HttpResponse:
        if "_save" not in request.POST or "_popup" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        messages.success(request, f"The seed {obj} is saved. Now register it as a citizen.")
        return HttpResponseRedirect(_registration_url(obj))

    @admin.display(description="citizen")
    def lives_as(self, seed: Seed) -> str:
        if not hasattr(seed, "citizen"):
            return format_html('<a class="addlink" href="{}">Register</a>', _registration_url(seed))
        url = reverse("admin:citizens_citizen_change", args=[seed.citizen.pk])
        return format_html('<a href="{}">{}</a>', url, seed.citizen)
