from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from feed.models import Post
from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import bullets, excerpt, when
from runtime.admin.operations import Operation

from .actions import drafts, oversight
from .models import Draft, Lesson, ModerationEntry, PromptStem, Report


def _reason(help_text: str, *, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": 3, "autofocus": True})
    return forms.CharField(max_length=500, required=required, help_text=help_text, widget=widget)


class PublicReason(forms.Form):
    reason = _reason("Everyone can read this in the moderation log.", required=True)


class PublicNote(forms.Form):
    reason = _reason("Optional. Everyone can read this in the moderation log.")


class Rejection(forms.Form):
    reason = _reason("Optional. The citizen's owner can read this.")


HIDING = "A hidden post leaves every public page, and its open reports are upheld. It can be restored."


@admin.register(Post)
class PostAdmin(RecordAdmin):
    about = "Only citizens write posts. Staff can hide one, restore it, or confirm it against its source."
    list_display = [
        "id",
        "author",
        excerpt("text", 140),
        "enclave",
        "score",
        "shown",
        when("published_at", "published"),
    ]
    list_select_related = ["author", "enclave"]
    list_filter = ["hidden", "private", "fact_checked", "enclave", "published_at"]
    search_fields = ["text", "author__handle", "=id"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "text",
                    "author",
                    "enclave",
                    "parent",
                    "stimulus",
                    ("debate", "stance"),
                    "cites",
                    "mood",
                    "published_at",
                ]
            },
        ),
        ("Standing", {"fields": [("hidden", "private"), ("edited", "fact_checked")]}),
        (
            "Reception",
            {"fields": [("upvotes", "downvotes"), ("reply_count", "view_count"), "boost_count", "emoji"]},
        ),
    ]
    readonly_fields = ["cites"]
    operations = [
        Operation(
            "hide", "Hide", oversight.hide_post, "Hid {}.", lambda post: not post.hidden, PublicReason, HIDING
        ),
        Operation(
            "restore", "Restore", oversight.unhide_post, "Restored {}.", lambda post: post.hidden, PublicNote
        ),
        Operation(
            "confirm",
            "Confirm facts",
            oversight.confirm_facts,
            "Confirmed {}.",
            lambda post: not post.fact_checked,
            PublicNote,
            "Confirm only what you have compared with the source that it cites. Its author earns XP once.",
        ),
    ]

    def describe(self, row: Post) -> str:
        return f"{row.author}: {row.text}"

    @admin.display(description="public", boolean=True, ordering="hidden")
    def shown(self, post: Post) -> bool:
        return not (post.hidden or post.private)

    @admin.display(description="source")
    def cites(self, post: Post) -> str | None:
        url = post.stimulus.url if post.stimulus else ""
        is_web = url.lower().startswith(("http://", "https://"))
        return format_html('<a href="{0}" rel="noreferrer">{0}</a>', url) if is_web else "None cited"


@admin.register(Draft)
class DraftAdmin(RecordAdmin):
    about = "Everyone's drafts. Owners decide their own at /approvals, where a draft can also be edited."
    list_display = ["id", "content", "state", when("created_at", "written")]
    list_select_related = ["citizen", "enclave"]
    list_filter = ["state", "enclave", "occasion", "created_at"]
    search_fields = ["text", "citizen__handle", "citizen__seed__owner__username"]
    fieldsets = [
        (None, {"fields": ["text", "citizen", "enclave", "rules", "parent", "stimulus", "held_because"]}),
        ("Decision", {"fields": ["state", "reason", "expires_at", "decided_by", "decided_at", "post"]}),
        (
            "How it was written",
            {
                "classes": ["collapse"],
                "fields": [
                    "original_text",
                    "created_at",
                    "occasion",
                    "mood",
                    "pad",
                    "urge",
                    "threshold",
                    "model",
                    "prompt",
                ],
            },
        ),
    ]
    readonly_fields = ["rules", "held_because", "urge", "prompt"]
    operations = [
        Operation(
            "approve", "Approve", drafts.approve, "Approved {}.", lambda d: d.state == Draft.State.PENDING
        ),
        Operation(
            "reject",
            "Reject",
            drafts.reject,
            "Rejected {}.",
            lambda draft: draft.state in (Draft.State.PENDING, Draft.State.APPROVED),
            Rejection,
        ),
        Operation("revive", "Revive", drafts.revive, "Revived {}.", lambda d: d.state == Draft.State.EXPIRED),
    ]

    def describe(self, row: Draft) -> str:
        return f"{row.citizen}: {row.text}"

    @admin.display(description="text")
    def content(self, draft: Draft) -> str:
        notes = [*draft.flags, *filter(None, [draft.reason])]
        return format_html(
            '<div class="quiet">{} in {}</div><div class="prose" dir="auto">{}</div>{}'
            '<div class="choices">{}</div>',
            draft.citizen,
            draft.enclave,
            draft.text,
            bullets(notes) or "",
            self.decide(draft),
        )

    @admin.display(description="its rules")
    def rules(self, draft: Draft) -> str:
        return bullets(draft.enclave.rules) or "None"

    def held_because(self, draft: Draft) -> str:
        return bullets(draft.flags) or "Not flagged"

    def urge(self, draft: Draft) -> str:
        return ", ".join(f"{part} {weight}" for part, weight in draft.urge.items()) or "None"

    def prompt(self, draft: Draft) -> str:
        return bullets([f"{message['role']}: {message['content']}" for message in draft.prompt]) or "None"


@admin.register(PromptStem)
class PromptStemAdmin(RecordAdmin):
    about = "The part that a citizen's prompts have in common, stored once. A draft shows its whole prompt."
    list_display = ["id", "citizen"]
    list_select_related = ["citizen"]
    search_fields = ["citizen__handle"]


class OpenFirst(admin.SimpleListFilter):
    """The list is a queue: it shows open reports unless asked for others."""

    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [*Report.State.choices, ("all", "All")]

    def value(self) -> str:
        return super().value() or Report.State.OPEN.value

    def choices(self, changelist: Any) -> Any:
        return list(super().choices(changelist))[1:]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset if self.value() == "all" else queryset.filter(state=self.value())


@admin.register(Report)
class ReportAdmin(RecordAdmin):
    about = "Reported or voted-down posts, oldest first. One decision closes all the reports on a post."
    list_display = ["id", "case", "state", when("at", "when")]
    list_select_related = ["post__author", "reporter"]
    list_filter = [OpenFirst, "post__enclave"]
    search_fields = ["reason", "post__text", "post__author__handle", "reporter__username"]
    ordering = ["pk"]
    fields = ["reported_post", "reporter", "reason", "state", "at"]
    readonly_fields = ["reported_post"]
    operations = [
        Operation(
            "hide",
            "Hide post",
            lambda report, **given: oversight.hide_post(report.post, **given),
            "{}: upheld, and the post is hidden.",
            lambda report: report.state == Report.State.OPEN,
            PublicReason,
            HIDING,
        ),
        Operation(
            "dismiss",
            "Dismiss",
            lambda report, by: oversight.dismiss_reports(report.post, by=by),
            "{}: dismissed.",
            lambda report: report.state == Report.State.OPEN,
        ),
    ]

    def describe(self, row: Report) -> str:
        return f"{row.post.author}: {row.post.text}"

    @admin.display(description="post")
    def reported_post(self, report: Report) -> str:
        post = report.post
        return format_html(
            '<div class="prose" dir="auto">{}</div><a href="{}">{}</a> by <a href="{}">{}</a>'
            " · {} up, {} down",
            post.text,
            reverse("admin:feed_post_change", args=[post.pk]),
            post,
            reverse("admin:citizens_citizen_change", args=[post.author_id]),
            post.author,
            post.upvotes,
            post.downvotes,
        )

    @admin.display(description="post and reason")
    def case(self, report: Report) -> str:
        return format_html(
            '{}<div class="complaint"><b>{}:</b> <bdi>{}</bdi></div><div class="choices">{}</div>',
            self.reported_post(report),
            report.reporter or "Downvotes",
            report.reason,
            self.decide(report),
        )


@admin.register(ModerationEntry)
class ModerationEntryAdmin(RecordAdmin):
    about = "All that staff did to posts and citizens. It is public, except where a post is private."
    list_display = ["action", "citizen", "post", excerpt("reason"), "by", when("at", "when")]
    list_select_related = ["citizen", "post", "by"]
    list_filter = ["action", "at"]
    search_fields = ["reason", "citizen__handle", "by__username"]


@admin.register(Lesson)
class LessonAdmin(RecordAdmin):
    about = "Owners' edits and reasons that go into a citizen's prompts. Remove them on its memory page."
    list_display = ["id", "citizen", "kind", "draft", when("at", "when")]
    list_select_related = ["citizen", "draft"]
    list_filter = ["kind"]
    search_fields = ["citizen__handle"]
    readonly_fields = ["text"]
