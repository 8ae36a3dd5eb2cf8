"""An edit form saves only what the person changed, however long it was open."""

import json
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import wraps
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.html import format_html

from .transactions import write

SHOWN = "shown"
Value = str | bool | list[str]


class EditForm(forms.BaseForm):
    """Mix it into a form whose `initial` is what is stored. Its page holds `{{ form.shown }}`, which
    sends back what was stored when the page was drawn.

    A field that the person left alone takes the stored value, and so does each box of a multiple choice.
    One that both they and someone else changed is an error, which saving again overrules. A post without
    `shown`, as from a script, is taken as it is.
    """

    _is_merged = False

    def shown(self) -> str:
        earlier = None if self._is_merged else self.data.get(SHOWN)
        stored = {field.name: _stored(field) for field in self._editable()}
        value = earlier or json.dumps(stored, ensure_ascii=False)
        return format_html('<input type="hidden" name="{}" value="{}">', SHOWN, value)

    def full_clean(self) -> None:
        shown, clashes = None, {}
        with suppress(ValueError, RecursionError):
            shown = json.loads(self.data.get(SHOWN, ""))
        if isinstance(shown, dict) and isinstance(self.data, QueryDict):
            self.data, self._is_merged = self.data.copy(), True
            clashes = {field.name: _merge(field, shown, self.data) for field in self._editable()}
        super().full_clean()
        for name, clash in clashes.items():
            if clash:
                self.add_error(name, clash)

    def _editable(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if not field.field.disabled]


def saves_alone(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For the view of an `EditForm`: nobody writes between its reading and its saving.

    A post with an `intent`, such as a preview, saves nothing and holds up nobody.
    """

    @wraps(view)
    def alone(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with write() if request.method == "POST" and "intent" not in request.POST else nullcontext():
            return view(request, *args, **kwargs)

    return alone


def _merge(field: forms.BoundField, shown: dict[str, Any], data: QueryDict) -> str:
    """Put into `data` what is to be saved. Returns the clash in words, if there is one."""
    typed, stored = _plain(field.field, field.data), _stored(field)
    before = shown.get(field.name, typed)  # a field that was not on the page was left alone
    if field.field.show_hidden_initial:
        data[field.html_initial_name] = str(stored)
    if isinstance(typed, list) and isinstance(stored, list) and isinstance(before, list):
        kept = [each for each in stored if each in typed or each not in before]
        data.setlist(field.html_name, kept + [each for each in typed if each not in (*before, *kept)])
    elif typed == before or (isinstance(before, str) and typed == _as_sent(field, before)):
        data[field.html_name] = "" if stored is False else str(stored)
    elif stored not in (before, typed):
        return (
            f"While this page was open, this was changed to {_quoted(field, stored)}. "
            f"Yours is {_quoted(field, typed)}. Save again to keep yours."
        )
    return ""


def _stored(field: forms.BoundField) -> Value:
    return _plain(field.field, field.field.prepare_value(field.initial))


def _plain(kind: forms.Field, value: Any) -> Value:
    """A widget's value in one spelling, so that 1 is 1.0, whatever a browser makes of it."""
    if isinstance(kind, forms.BooleanField):
        return bool(value)
    if isinstance(kind, forms.MultipleChoiceField):
        return [str(each) for each in value or ()]
    with suppress(forms.ValidationError):
        value = kind.prepare_value(kind.to_python(value))
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _as_sent(field: forms.BoundField, text: str) -> str:
    """A box of one line drops line breaks."""
    return text.replace("\n", "") if field.widget_type == "text" else text


def _quoted(field: forms.BoundField, value: Value) -> str:
    labels = {str(choice): label for choice, label in getattr(field.field, "choices", ())}
    text = labels.get(str(value), value)
    return f"“{text}”" if text else "nothing"
