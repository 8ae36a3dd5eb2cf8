"""Forms only carry what was typed; the actions check it."""

from typing import Any

from django import forms
from django.utils.html import format_html

from runtime.edits import EditForm
from society.bindings.platforms import OFFERED, Platform

_SECRET_INPUT = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


class SettingsForm(EditForm, forms.Form):
    """A stored destination is never put back into it."""

    destination = forms.CharField(required=False)
    daily_messages = forms.IntegerField(
        label="Messages a day",
        initial=100,
        help_text="From everyone together. Each answer also counts against your daily model budget.",
    )

    def __init__(self, platform: Platform, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if platform.name == "webchat":
            del self.fields["destination"]
            return
        del self.fields["daily_messages"]
        destination = self.fields["destination"]
        destination.widget.attrs.update(_SECRET_INPUT)
        destination.help_text = format_html(
            "<code>{}</code><br>{} It is stored encrypted, and never shown again.",
            platform.example,
            platform.advice,
        )


class NewBindingForm(SettingsForm):
    platform = forms.CharField(label="Platform", help_text="Any name, such as mattermost.")
    channel_id = forms.CharField(label="Channel", help_text="Your name for it, such as research-lab.")
    is_active = forms.BooleanField(label="Switch it on now", required=False, initial=True)
    field_order = ["platform", "channel_id", "destination", "daily_messages"]

    def __init__(self, platform: Platform, *args: Any, **kwargs: Any) -> None:
        super().__init__(platform, *args, **kwargs)
        if platform.name == "telegram":
            self.fields["listens"] = forms.BooleanField(
                label="Answer people there", required=False, initial=True
            )
        if platform.name in OFFERED:
            del self.fields["platform"]
