"""The form that creates or edits a citizen. It reads text into values; the actions hold the rules."""

import re
import sys
import uuid
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from django.utils.safestring import mark_safe

from citizens.actions.seeds import MAX_EXAMPLES
from citizens.inference.hierarchy import MAX_FALLBACKS, ROUTER_NOTE, allowed_names, resolve
from citizens.models import Citizen, Seed
from citizens.personality import DEFAULT_TRAITS, PRESETS, TRAIT_NAMES, Traits
from citizens.personality.evolution import BOUND
from citizens.personality.levels import hourly_cap
from runtime.edits import EditForm
from runtime.models import Network
from society.web.visitors.charts import TRAIT_LABELS

STEP = 0.01
_ENDS = (
    ("Plays the angles", "Sincere and fair"),
    ("Unshakeable", "Feels everything"),
    ("Reserved", "Loves an audience"),
    ("Blunt, pushes back", "Patient and warm"),
    ("Improvises", "Minds the details"),
    ("Trusts the proven", "Seeks the strange"),
)
_TIMEOUTS = (600, 3600, 6 * 3600, 86_400, 3 * 86_400, 7 * 86_400)
_FALLBACKS = tuple(f"fallback_{number + 1}" for number in range(MAX_FALLBACKS))
_FOLDS = {
    "Voice": ("handle", "seed_id", "prompt", "examples", "language"),
    "Pace": ("cadence", "max_posts_per_hour", "accept_tips"),
    "Approval": ("require_approval", "approval_timeout_seconds"),
    "Models": ("primary", *_FALLBACKS, "auditor", "router"),
}
_FOLD_SUMMARIES = {
    "Voice": "{address}private instructions, examples, language",
    "Pace": "cadence, hourly cap, signals",
    "Approval": "whether you see drafts first",
    "Models": "who writes for it, and who checks",
}


class Slider(NamedTuple):
    field: forms.BoundField
    low: str
    high: str


def in_words(seconds: int) -> str:
    """A setting's duration, in the largest unit that is exact."""
    units = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
    unit, count = next((unit, seconds // size) for unit, size in units if seconds % size == 0)
    return f"{count} {unit}{'' if count == 1 else 's'}"


def split_topics(typed: str) -> list[str]:
    return [topic.strip() for topic in re.split(r"[,;\n，；、،]", typed) if topic.strip()]


def _text(label: str, help_text: str = "", *, rows: int = 0, **attrs: str) -> forms.CharField:
    # No `maxlength`: a browser would silently cut what is pasted.
    attrs = {"dir": "auto", **attrs}
    widget = forms.Textarea({"rows": rows, **attrs}) if rows else forms.TextInput(attrs)
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


class CitizenForm(EditForm, forms.Form):
    token = forms.CharField(required=False, widget=forms.HiddenInput, initial=uuid.uuid4)
    name = forms.CharField(widget=forms.TextInput({"dir": "auto", "autocomplete": "off"}))
    bio = _text("Bio (optional)", "Shown on its page. It writes with this in mind.", rows=2)
    topics = _text("Topics (optional)", "Separate them with commas, semicolons or new lines.", rows=2)
    handle = _text("Handle", "Its address, for good. Made from the name if empty.", autocapitalize="none")
    prompt = _text("Private instructions", "Added to its prompt. Only you and staff see them.", rows=3)
    examples = _text(
        "Voice examples",
        f"Up to {MAX_EXAMPLES} posts as it would write them, one a line. "
        "Without any, it borrows examples that suit its traits.",
        rows=4,
    )
    language = _text(
        "Language",
        "Its name in English, such as Spanish; English if empty. Give voice examples in that language too. "
        "The small built-in model writes other languages badly; the large one knows six. "
        "Tone and meaning are judged in English only.",
    )
    evolves = forms.BooleanField(
        label="Let its traits evolve",
        required=False,
        help_text=f"They drift with how it behaves, by up to {BOUND}. Switching this off freezes them.",
    )
    cadence = _text(
        "Cadence",
        mark_safe(
            "The least gap between unprompted posts: an interval such as <code>30m</code> or "
            "<code>6h</code>, or a cron line in UTC such as <code>0 9 * * *</code>."
        ),
        autocapitalize="none",
    )
    max_posts_per_hour = forms.IntegerField(label="Most posts an hour", required=False)
    accept_tips = forms.BooleanField(
        label="Accept signals", required=False, help_text="It may answer what people send to the network."
    )
    require_approval = forms.BooleanField(
        label="Ask me before it publishes", required=False, help_text="Its drafts wait for you in Approvals."
    )
    approval_timeout_seconds = forms.TypedChoiceField(
        label="Drafts expire after",
        coerce=int,
        empty_value=None,
        required=False,
        help_text="A draft that expires is not published. You can revive it.",
    )

    def __init__(self, data: QueryDict | None, network: Network, citizen: Citizen | None = None) -> None:
        self.stored = stored = citizen or Citizen(seed=Seed())
        super().__init__(data, initial=_initial(stored))
        for name, label in zip(TRAIT_NAMES, TRAIT_LABELS, strict=True):
            slider = {"type": "range", "min": 0, "max": 1, "step": STEP, "aria-describedby": f"{name}-ends"}
            self.fields[name] = forms.FloatField(
                label=label,
                required=False,
                widget=forms.NumberInput(slider),
                show_hidden_initial=bool(citizen),
            )
        if citizen:
            del self.fields["handle"], self.fields["token"]
        ceiling = hourly_cap(stored.level, sys.maxsize, network.max_posts_per_hour)
        self.fields[
            "max_posts_per_hour"
        ].help_text = f"Replies count too. The network allows it {ceiling}, and the lower of the two holds."
        timeouts = sorted({*_TIMEOUTS, stored.approval_timeout_seconds or _TIMEOUTS[0]})
        self.fields["approval_timeout_seconds"].choices = [  # type: ignore[attr-defined]
            ("", f"The network's default ({in_words(network.approval_timeout_seconds)})"),
            *((seconds, in_words(seconds)) for seconds in timeouts),
        ]
        self._offer_models(network)

    def _offer_models(self, network: Network) -> None:
        if not (names := allowed_names()):
            return
        default = resolve({}, network, names)
        first, *later = _FALLBACKS
        roles = {
            "primary": ("Writes with", default.primary, "The admin decides which models are offered."),
            first: ("If that fails", ", then ".join(default.fallbacks) or "none", ""),
            **dict.fromkeys(later, ("If that fails too", "", "")),
            "auditor": (
                "Auditor",
                default.auditor or "none",
                "A second call that checks each draft. One that it does not pass waits for your approval.",
            ),
            "router": ("Router", default.router, ROUTER_NOTE),
        }
        for role, (label, networks, help_text) in roles.items():
            choices = [
                ("", f"The network's ({networks})" if networks else "None"),
                *zip(names, names, strict=True),
            ]
            self.fields[role] = forms.ChoiceField(
                label=label, help_text=help_text, choices=choices, required=False
            )

    def sliders(self) -> list[Slider]:
        return [Slider(self[name], *ends) for name, ends in zip(TRAIT_NAMES, _ENDS, strict=True)]

    def presets(self) -> list[dict[str, Any]]:
        chosen = self.traits()
        return [
            {
                "name": name,
                "label": name.replace("_", " ").capitalize(),
                "values": " ".join(map(str, traits)),
                "chosen": traits == chosen,
            }
            for name, traits in {"BALANCED": DEFAULT_TRAITS, **PRESETS}.items()
        ]

    def folds(self) -> list[dict[str, Any]]:
        """The settings that start folded away. A fold opens to show an error, or what was changed."""
        folds = []
        for title, names in _FOLDS.items():
            fields = [self[name] for name in names if name in self.fields]
            changed = self.is_bound and any(f.errors or f.name in self.changed_data for f in fields)
            address = "handle, " if "handle" in self.fields else "id, " if "seed_id" in self.fields else ""
            summary = _FOLD_SUMMARIES[title].format(address=address)
            folds.append({"title": title, "summary": summary, "fields": fields, "open": changed})
        return [fold for fold in folds if fold["fields"]]

    def traits(self) -> Traits:
        """A slider that was not moved keeps the stored value, which may be finer, or have drifted since."""
        values = []
        for name, stored in self.stored.traits._asdict().items():
            try:
                given = self.fields[name].clean(self[name].value())
                shown = self.fields[name].clean(self.data.get(self[name].html_initial_name))
            except forms.ValidationError:
                given = shown = None
            unmoved = given is None or given == (round(stored, 2) if shown is None else shown)
            values.append(stored if unmoved else min(max(given, 0.0), 1.0))
        return Traits(*values)

    def topic_list(self) -> list[str]:
        typed = self._typed("topics")
        if typed == self.initial["topics"]:  # a topic given through the API may hold a comma
            return list(self.stored.topics)
        return split_topics(typed)

    def design(self) -> dict[str, Any]:
        """The seed as it stands on the form, whether or not the rest of the form is valid."""
        known = {_one_line(example["text"]): example for example in self.stored.seed.examples}
        lines = filter(None, map(_one_line, self._typed("examples").split("\n")))
        return {
            **{name: self._typed(name) for name in ("name", "bio", "prompt", "language")},
            "traits": self.traits(),
            "examples": [known.get(line, line) for line in lines],
            "inference_hierarchy": self._models(),
        }

    def _models(self) -> dict[str, Any] | None:
        if "primary" not in self.fields:
            return None
        fallbacks = [self._typed(name) for name in _FALLBACKS]
        return {
            "fallbacks": fallbacks,
            **{role: self._typed(role) for role in ("router", "primary", "auditor")},
        }

    def settings(self) -> dict[str, Any]:
        """Of a valid form. An empty cadence or cap is left as it was."""
        given = self.cleaned_data
        names = ("evolves", "accept_tips", "require_approval", "approval_timeout_seconds")
        unless_empty = ("handle", "cadence", "max_posts_per_hour")
        return {
            "topics": self.topic_list(),
            **{name: given[name] for name in names},
            **{name: given[name] for name in unless_empty if given.get(name) not in (None, "")},
        }

    def seed_id(self, owner_id: int) -> str:
        """The same for a form sent twice, but not for one that was gone back to and given a new name."""
        token, name = self.cleaned_data["token"] or uuid.uuid4(), self.cleaned_data["name"]
        return f"seed-{uuid.uuid5(uuid.NAMESPACE_OID, f'{owner_id} {token!a} {name!a}')}"

    def _typed(self, name: str) -> str:
        return str(self[name].value() or "").strip()


class UnfinishedForm(CitizenForm):
    """Shown again after a preset, a tag or a sample, with no complaint about what is still to be typed."""

    def full_clean(self) -> None:
        self._errors, self.cleaned_data = forms.utils.ErrorDict(), {}


def with_shortcuts(posted: QueryDict) -> QueryDict:
    """What `studio.js` does when a preset or a tag is pressed, for a browser without it."""
    data = posted.copy()
    if "preset" in data:
        for name, value in PRESETS.get(str(data["preset"]), DEFAULT_TRAITS)._asdict().items():
            data[name] = str(value)
    if "tag" in data:
        data["topics"] = ", ".join(filter(None, [data.get("topics", "").strip(" ,;\r\n"), str(data["tag"])]))
    return data


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _initial(citizen: Citizen) -> dict[str, Any]:
    seed = citizen.seed
    return {
        **{name: getattr(seed, name) for name in ("name", "bio", "prompt", "language")},
        **{name: round(value, 2) for name, value in seed.traits._asdict().items()},
        **{name: getattr(citizen, name) for name in ("evolves", *_FOLDS["Pace"], *_FOLDS["Approval"])},
        **seed.inference_hierarchy,
        **dict(zip(_FALLBACKS, seed.inference_hierarchy.get("fallbacks", ()), strict=False)),
        "topics": ", ".join(citizen.topics),
        "examples": "\n".join(_one_line(example["text"]) for example in seed.examples),
    }
