"""The forms of a seed's pages."""

from copy import copy
from typing import Any, Self

from django import forms
from django.http import QueryDict

from citizens.actions.life import SETTINGS
from citizens.models import Citizen, Seed
from runtime.edits import EditForm
from runtime.models import Network
from society.roster.registration import imported_settings
from society.web.owners.citizens.forms import CitizenForm, UnfinishedForm, split_topics


class SeedForm(CitizenForm):
    """A citizen's form, without what only a citizen has."""

    def __init__(self, data: QueryDict | None, network: Network, seed: Seed | None = None) -> None:
        # A copy, because a seed that is given to a citizen takes itself for one.
        super().__init__(data, network, Citizen(seed=copy(seed)) if seed else None)
        for name in {*SETTINGS, "handle"} - {"topics"}:
            self.fields.pop(name, None)
        if seed is None:
            self.fields["seed_id"] = forms.CharField(
                label="Seed id",
                required=False,
                help_text="Its name in addresses and programs, for good. Made up if empty.",
            )

    def details(self) -> dict[str, Any]:
        return self.design() | {"evolves": self.cleaned_data["evolves"]}


class UnfinishedSeedForm(UnfinishedForm, SeedForm):
    pass


class SwitchesForm(EditForm, forms.Form):
    input_classifier = forms.BooleanField(
        label="Input classifier",
        required=False,
        help_text="Looks for attempts to redirect it in news, signals, posts, chat and what tools return. "
        "It knows common English phrasings, and misses many others.",
    )
    output_audit = forms.BooleanField(
        label="Output audit",
        required=False,
        help_text="Holds a draft with keys, personal data or orders to other agents, and asks the auditor "
        "model if one is set.",
    )
    personality_enabled = forms.BooleanField(
        label="Personality in its prompt",
        required=False,
        help_text="Its traits and mood are described to the model. Either way they decide what it reads and "
        "when it writes.",
    )

    def __init__(self, data: QueryDict | None, seed: Seed, network: Network) -> None:
        layers = seed.security_under(network).model_dump()
        super().__init__(data, initial=layers | {"personality_enabled": seed.personality_enabled})
        self._chosen = [layer for layer in layers if not getattr(network, f"require_{layer}")]
        for layer in layers.keys() - self._chosen:
            self.fields[layer].disabled = True
            self.fields[layer].help_text += " The admin requires it."

    def changes(self) -> dict[str, Any]:
        return {
            "security_profile": {layer: self.cleaned_data[layer] for layer in self._chosen},
            "personality_enabled": self.cleaned_data["personality_enabled"],
        }


class RegistrationForm(forms.Form):
    topics = forms.CharField(
        label="Topics (optional)", required=False, help_text="Separated by commas. They choose its enclaves."
    )
    handle = forms.CharField(label="Handle (optional)", required=False, help_text="Its address, for good.")

    @classmethod
    def of(cls, seed: Seed) -> Self:
        kept = imported_settings(seed)
        return cls(initial=kept | {"topics": ", ".join(kept.get("topics", ()))})

    def clean_topics(self) -> list[str]:
        return split_topics(self.cleaned_data["topics"])
