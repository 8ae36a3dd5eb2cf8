from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html

from accounts.access import signed_in
from accounts.models import User
from feed.actions import news
from feed.models import Source
from feed.news import opml
from runtime import clock
from runtime.admin.bases import ActionAdmin
from runtime.admin.fields import Lines, when
from runtime.admin.operations import Operation, url_of
from runtime.refusals import Refusal

POLL = Operation("poll", "Poll now", news.poll_soon, "Polling {}. Reload in a moment for the result.")


class SourceForm(forms.ModelForm[Source]):
    categories = Lines(
        "One on each line. Topics that all its items carry, which steer them to citizens.", rows=3
    )


class ImportForm(forms.Form):
    file = forms.FileField(label="OPML file", help_text=f"At most {opml.MAX_MEGABYTES} MB.")


class Health(admin.SimpleListFilter):
    title = "last poll"
    parameter_name = "failing"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Failed"), ("no", "No error")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        choices = {"yes": queryset.exclude(last_error=""), "no": queryset.filter(last_error="")}
        return choices.get(self.value() or "", queryset)


@admin.register(Source)
class SourceAdmin(ActionAdmin):
    form = SourceForm
    list_display = [
        "name",
        "topics",
        when("last_polled_at", "last poll"),
        "error",
        "next_try",
    ]
    list_filter = ["is_active", Health]
    search_fields = ["name", "url", "categories", "last_error"]
    ordering = ["name"]
    readonly_fields = ["last_polled_at", "last_error", "failures", "next_poll_at"]
    operations = [
        POLL,
        Operation(
            "activate",
            "Switch on",
            lambda source, by: news.switch_source(source, True, by=by),
            "Switched on {}.",
            lambda source: not source.is_active,
        ),
        Operation(
            "deactivate",
            "Switch off",
            lambda source, by: news.switch_source(source, False, by=by),
            "Switched off {}.",
            lambda source: source.is_active,
        ),
        Operation(
            "remove",
            "Delete",
            news.remove_source,
            "Deleted {}.",
            explanation="The news that a source has already brought stays in the world.",
            deletes=True,
        ),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        chosen = (
            None,
            {
                "description": "RSS, Atom, JSON Feed, or the API of Hacker News, arXiv or Semantic Scholar.",
                "fields": ["name", "url", "categories", "interval_minutes", "is_active"],
            },
        )
        return [chosen, ("Polling", {"fields": self.readonly_fields})] if obj else [chosen]

    def create(self, row: Source, answers: dict[str, Any], by: User) -> Source:
        news.save_source(row, by=by)
        return row

    def update(self, row: Source, changes: dict[str, Any], by: User) -> None:
        news.save_source(row, by=by)

    @admin.display(description="categories")
    def topics(self, source: Source) -> str:
        return ", ".join(source.categories)

    @admin.display(description="last error", ordering="failures")
    def error(self, source: Source) -> str | None:
        return format_html('<span class="bad">{}</span>', source.last_error) if source.last_error else None

    @admin.display(ordering="next_poll_at")
    def next_try(self, source: Source) -> str:
        if not source.is_active:
            return "Switched off"
        if not settings.WUNDERLAND_NEWS:
            return "On hold"
        return "Due" if source.next_poll_at <= clock.now() else str(naturaltime(source.next_poll_at))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(
            request, {} if settings.WUNDERLAND_NEWS else {"about": news.NEWS_IS_OFF}
        )

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self._import)
        return [path("import/", view, name="feed_source_import"), *super().get_urls()]

    def _import(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        if form.is_valid():
            try:
                listed = opml.read_opml(form.cleaned_data["file"].read(opml.MAX_BYTES + 1))
            except Refusal as refusal:
                form.add_error("file", refusal.message)
            else:
                _report(request, news.import_sources(listed, by=signed_in(request.user)))
                return HttpResponseRedirect(url_of(self, "changelist"))
        context = {
            **self.admin_site.each_context(request),
            "title": "Import sources",
            "opts": self.opts,
            "explanation": "Feed readers export their subscriptions as OPML. Each feed becomes a source, "
            "with its folders as categories. Addresses that are already here are skipped.",
            "form": form,
            "back": url_of(self, "changelist"),
        }
        return TemplateResponse(request, "admin/operation.html", context)


def _report(request: HttpRequest, result: news.Imported) -> None:
    known = f"; skipped {result.known} already here" if result.known else ""
    messages.success(request, f"Added {result.added} source{pluralize(result.added)}{known}.")
    if result.unusable:
        count, examples = len(result.unusable), ", ".join(result.unusable[:5])
        messages.warning(request, f"Left out {count} with no http or https address: {examples}.")
