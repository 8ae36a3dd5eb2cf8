"""Admin never writes a row itself: it shows records, and hands every change to an action."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.views.decorators.http import require_POST

from runtime.edits import EditForm
from runtime.refusals import Refusal
from runtime.transactions import write

from .lists import OpenEndedPaginator, RecentValuesFilter
from .operations import Operation, perform, show_refusal, url_of

_REFUSAL = "wunderland.refusal"


class RecordAdmin(admin.ModelAdmin[Any]):
    """Rows that all staff may read, and that change only through `operations`."""

    operations: Sequence[Operation] = ()
    about = ""
    """A sentence above the list."""
    ordering = ["-pk"]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def describe(self, row: Any) -> str:
        """How a page that asks before an operation names a row."""
        return str(row)

    def get_paginator(self, request: HttpRequest, *args: Any, **kwargs: Any) -> OpenEndedPaginator:
        paginator, page = OpenEndedPaginator(*args, **kwargs), request.GET.get("p", "")
        paginator.page_shown = max(1, int(page)) if page.isdecimal() and len(page) < 10 else 1
        return paginator

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        """For a text with no choices, Django would read every row to find its values."""
        texts = [f.name for f in self.opts.fields if isinstance(f, models.CharField) and not f.choices]
        return [(each, RecentValuesFilter) if each in texts else each for each in self.list_filter]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        """Handles are shown with an @, so they may be typed with one."""
        return super().get_search_results(request, queryset, search_term.strip().removeprefix("@"))

    def offered(self, request: HttpRequest) -> list[Operation]:
        is_superuser = getattr(request.user, "is_superuser", False)
        return [each for each in self.operations if is_superuser or not each.superusers_only]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        def in_menu(operation: Operation) -> Any:
            return lambda _, request, queryset: perform(self, request, operation, list(queryset))

        return {each.name: (in_menu(each), each.name, each.label) for each in self.offered(request)}

    def buttons(self, row: models.Model, operations: Sequence[Operation]) -> str:
        """For use inside any form that holds a CSRF token."""
        return format_html_join(
            " ",
            '<button class="button" formaction="{}?ids={}">{}</button>',
            (
                (url_of(self, "operate", each.name), row.pk, each.label)
                for each in operations
                if each.applies(row)
            ),
        )

    @admin.display(description="")
    def decide(self, row: models.Model) -> str:
        return self.buttons(row, self.operations)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        if row := context["original"]:
            context["buttons"] = self.buttons(row, self.offered(request))
        return super().render_change_form(request, context, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        plural = str(self.opts.verbose_name_plural)
        context = {"title": plural[0].upper() + plural[1:], "about": self.about, **(extra_context or {})}
        return super().changelist_view(request, context)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self._operate))
        name = f"{self.opts.app_label}_{self.opts.model_name}_operate"
        return [path("do/<slug:name>/", view, name=name), *super().get_urls()]

    def _operate(self, request: HttpRequest, name: str) -> HttpResponse:
        operation = next((each for each in self.operations if each.name == name), None)
        if operation is None:
            raise Http404
        if operation not in self.offered(request):
            raise PermissionDenied
        given = (request.GET.get("ids") or request.POST.get("ids", "")).split(",")
        ids = [int(text) for text in given if text.isdecimal() and len(text) < 19]
        rows = list(self.get_queryset(request).filter(pk__in=ids))
        if not rows:
            messages.error(request, f"There is no such {self.opts.verbose_name} any more.")
            return HttpResponseRedirect(url_of(self, "changelist"))
        return perform(self, request, operation, rows)


class ActionAdmin(RecordAdmin):
    """Rows that staff add and edit through actions, whose refusals become errors on the form."""

    def create(self, row: Any, answers: dict[str, Any], by: Any) -> models.Model:
        """Store what an add form holds, and return the stored row."""
        raise NotImplementedError

    def update(self, row: Any, changes: dict[str, Any], by: Any) -> None:
        """`row` already holds the `changes`, unsaved."""
        raise NotImplementedError

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            self.update(obj, {name: form.cleaned_data[name] for name in form.changed_data}, request.user)
        else:
            obj.pk = self.create(obj, dict(form.cleaned_data), request.user).pk
            obj.refresh_from_db()

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Django saves only after a form has passed, so a refused one is rolled back and shown again."""
        if request.method != "POST":
            return super().changeform_view(request, *args, **kwargs)
        try:
            with write():
                return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            request.META[_REFUSAL] = refusal
        response = super().changeform_view(request, *args, **kwargs)
        response["X-Refusal"] = request.META[_REFUSAL].code
        return response

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change=change, **kwargs)
        if obj:
            form = type(form.__name__, (EditForm, form), {})
        if _REFUSAL not in request.META:
            return form

        class Refused(form):
            def full_clean(self) -> None:
                super().full_clean()
                show_refusal(self, request.META[_REFUSAL])

        return Refused

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_dbfield(db_field, request, **kwargs)
        if isinstance(db_field, models.ForeignKey):
            field.widget.can_add_related = field.widget.can_change_related = False
        if isinstance(db_field, models.TextField):
            field.widget.attrs["rows"] = 4
        return field
