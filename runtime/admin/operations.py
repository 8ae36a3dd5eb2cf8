"""An action of the product as admin offers it: in a list's menu, as a button, and with its questions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import get_text_list

from runtime.refusals import Refusal
from runtime.validation import InvalidField

MOST_NAMED = 5


@dataclass(frozen=True)
class Operation:
    name: str
    label: str
    action: Callable[..., object]
    """Called for each row as `action(row, by=user, **answers)`."""
    done: str
    """What to say afterwards; `{}` stands for the rows."""
    applies: Callable[[Any], object] = lambda row: True
    form: type[forms.Form] | None = None
    explanation: str = ""
    """With this or a form, a page asks first."""
    deletes: bool = False
    superusers_only: bool = False


def show_refusal(form: forms.BaseForm, refusal: Refusal) -> None:
    if isinstance(refusal, InvalidField) and refusal.field in form.fields:
        form.add_error(refusal.field, refusal.problem[:1].upper() + refusal.problem[1:])
    else:
        form.add_error(None, refusal.message)


def perform(
    model_admin: admin.ModelAdmin[Any], request: HttpRequest, operation: Operation, chosen: Sequence[Any]
) -> HttpResponse:
    """Each row is its own transaction, so one refusal does not undo the others."""
    rows = [row for row in chosen if operation.applies(row)]
    skipped = [str(row) for row in chosen if not operation.applies(row)]
    confirmed = "confirmed" in request.POST
    form = (operation.form or forms.Form)(request.POST if confirmed else None)
    if rows and (operation.form or operation.explanation) and not form.is_valid():
        return _ask(model_admin, request, operation, chosen, rows, form)
    done: list[str] = []
    refused = defaultdict(list)
    for row in rows:
        name = str(row)
        try:
            operation.action(row, by=request.user, **getattr(form, "cleaned_data", {}))
        except Refusal as refusal:
            if not done and isinstance(refusal, InvalidField) and refusal.field in form.fields:
                show_refusal(form, refusal)
                return _ask(model_admin, request, operation, chosen, rows, form)
            refused[refusal.message].append(name)
        else:
            done.append(name)
            if operation.deletes:
                model_admin.log_deletions(request, [row])  # type: ignore[arg-type]
            else:
                model_admin.log_change(request, row, operation.label)
    if done:
        messages.success(request, operation.done.format(_listed(done)))
    for message, names in list(refused.items())[:MOST_NAMED]:
        messages.error(request, f"{_listed(names)}: {message}")
    if others := sum(map(len, list(refused.values())[MOST_NAMED:])):
        messages.error(request, f"{others} more were refused.")
    if skipped:
        messages.warning(request, f"“{operation.label}” does not apply to {_listed(skipped)}.")
    back = _way_back(model_admin, request)
    is_gone = done and operation.deletes and "/change/" in back
    return HttpResponseRedirect(url_of(model_admin, "changelist") if is_gone else back)


def url_of(model_admin: admin.ModelAdmin[Any], view: str, *args: object) -> str:
    return reverse(f"admin:{model_admin.opts.app_label}_{model_admin.opts.model_name}_{view}", args=args)


def _ask(
    model_admin: admin.ModelAdmin[Any],
    request: HttpRequest,
    operation: Operation,
    chosen: Sequence[Any],
    rows: Sequence[Any],
    form: forms.Form,
) -> HttpResponse:
    context = {
        **model_admin.admin_site.each_context(request),
        "title": operation.label,
        "opts": model_admin.opts,
        "explanation": operation.explanation,
        "subjects": [getattr(model_admin, "describe", str)(row) for row in rows[:20]],
        "more": len(rows[20:]),
        "form": form,
        "target": url_of(model_admin, "operate", operation.name),
        "ids": ",".join(str(row.pk) for row in chosen),
        "back": _way_back(model_admin, request),
    }
    return TemplateResponse(request, "admin/operation.html", context)


def _way_back(model_admin: admin.ModelAdmin[Any], request: HttpRequest) -> str:
    wanted = request.POST.get("back") or request.headers.get("referer", "")
    is_ours = url_has_allowed_host_and_scheme(wanted, request.get_host())
    return wanted if is_ours else url_of(model_admin, "changelist")


def _listed(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return str(get_text_list(list(names), "and"))
