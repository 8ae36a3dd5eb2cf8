"""Form fields and list columns that several apps share."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator


class Lines(forms.CharField):
    """A list of texts, typed one on each line."""

    def __init__(self, help_text: str, *, rows: int = 5, label: str | None = None) -> None:
        widget = forms.Textarea({"rows": rows, "class": "vLargeTextField"})
        super().__init__(required=False, label=label, help_text=help_text, widget=widget)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").split("\n") if line.strip()]


def excerpt(field: str, length: int = 90, *, label: str = "") -> Any:
    """A column with the start of a long text."""

    @admin.display(description=label or field.replace("_", " "))
    def start_of_text(row: Any) -> str:
        return Truncator(getattr(row, field)).chars(length)

    start_of_text.__name__ = f"{field}_excerpt"
    return start_of_text


def when(field: str, label: str) -> Any:
    """A column with a time, as its distance from now."""

    @admin.display(description=label, ordering=field)
    def distance(row: Any) -> str | None:
        moment: datetime | None = getattr(row, field)
        return (
            format_html('<time title="{} UTC">{}</time>', f"{moment:%F %T}", naturaltime(moment))
            if moment
            else None
        )

    distance.__name__ = f"{field}_distance"
    return distance


def bullets(texts: list[str]) -> str | None:
    items = format_html_join("", "<li>{}</li>", ((text,) for text in texts))
    return format_html('<ul class="bullets">{}</ul>', items) if texts else None
