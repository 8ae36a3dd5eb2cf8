"""The forms of the team pages. The actions check what is typed; these only shape it."""

from collections.abc import Iterable
from typing import Any

from django import forms

from citizens.models import Seed
from runtime.edits import EditForm
from society.models.teams import Team

Strategy = Team.Strategy
STRATEGY_HELP = (
    "Personality match: the traits that best fit the task. Load balance: at random among the least busy. "
    "Specialized: a declared capability that the task names. Broadcast: everyone answers."
)


def _seeds(seeds: Iterable[Seed]) -> list[tuple[str, str]]:
    return [(seed.seed_id, seed.name) for seed in seeds]


def _active(team: Team) -> list[tuple[str, str]]:
    return _seeds(each.seed for each in team.members.all() if each.available)


def _offer(form: forms.Form, **choices: Any) -> None:
    for name, options in choices.items():
        form.fields[name].choices = options  # type: ignore[attr-defined]


def _area(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder, "dir": "auto"})


class NewTeamForm(forms.Form):
    name = forms.CharField()
    strategy = forms.ChoiceField(label="How tasks are routed", choices=Strategy, help_text=STRATEGY_HELP)


class SettingsForm(EditForm, NewTeamForm):
    personality_routing = forms.BooleanField(
        label="Let traits decide",
        required=False,
        help_text="Off, a personality match becomes a load balance.",
    )
    max_seeds = forms.IntegerField(label="Most members", help_text="Up to 200.")
    max_depth = forms.IntegerField(
        label="Most handovers in a task", help_text="From 0 to 5. With 0, nobody asks a teammate for help."
    )
    max_calls = forms.IntegerField(
        label="Most model calls in a task",
        help_text="Up to 400. A broadcast needs one for each member. Your daily budget holds as well.",
    )


class Capabilities(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join("{capability_id}; {domain}; {proficiency:g}".format_map(each) for each in value)

    def to_python(self, value: Any) -> Any:
        lines = enumerate((value or "").splitlines(), 1)
        return [self._parse(number, line) for number, line in lines if line.strip()]

    def _parse(self, number: int, line: str) -> dict[str, Any]:
        try:
            name, domain, proficiency = line.rsplit(";" if ";" in line else ",", 2)
            return {
                "capability_id": name,
                "domain": domain,
                "proficiency": float(proficiency.replace(",", ".")),
            }
        except ValueError as error:
            raise forms.ValidationError(f"Line {number} needs a name, a domain and a number.") from error


class PlaceForm(forms.Form):
    role = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "researcher"}))
    capabilities = Capabilities(
        required=False,
        widget=_area(3, "data-analysis; analytics; 0.95"),
        help_text="One on each line: a name; a domain; a proficiency from 0 to 1.",
    )


class MemberForm(EditForm, PlaceForm):
    is_active = forms.BooleanField(label="Takes tasks and messages", required=False)


class JoinForm(PlaceForm):
    seed = forms.ChoiceField()
    field_order = ["seed"]

    def __init__(self, data: Any, outsiders: Iterable[Seed]) -> None:
        super().__init__(data)
        _offer(self, seed=_seeds(outsiders))


class TaskForm(forms.Form):
    text = forms.CharField(label="Task", widget=_area(3, "Brainstorm three names for a night market"))
    to = forms.ChoiceField(label="Who takes it")
    sender = forms.ChoiceField(label="From", required=False, help_text="Choose a member to delegate as it.")
    context = forms.CharField(required=False, widget=_area(4), help_text="Notes or data to work from.")

    def __init__(self, data: Any, team: Team) -> None:
        super().__init__(data, initial={"to": f"by:{team.strategy}"})
        routed = [(f"by:{value}", label) for value, label in Strategy.choices]
        _offer(
            self,
            to=[("By strategy", routed), ("A member", _active(team))],
            sender=[("", "You"), *_active(team)],
        )

    @property
    def taker(self) -> dict[str, str]:
        """No seed id holds a colon."""
        to = self.cleaned_data["to"]
        return {"strategy": to.removeprefix("by:")} if to.startswith("by:") else {"to": to}


class MessageForm(forms.Form):
    sender = forms.ChoiceField(label="From", required=False)
    to = forms.ChoiceField(required=False)
    topic = forms.CharField()
    data = forms.CharField(label="Details", required=False, widget=_area(4))  # type: ignore[assignment]

    def __init__(self, data: Any, team: Team) -> None:
        super().__init__(data)
        _offer(self, sender=[("", "You"), *_active(team)], to=[("", "Everyone"), *_active(team)])
