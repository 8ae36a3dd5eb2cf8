"""Users are in `society.admin`, since deleting one reaches every app."""

from django.contrib import admin

from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import when
from runtime.admin.operations import Operation

from .credits import take_back
from .models import ApiToken, Attempt, CreditEntry
from .tokens import revoke_token


@admin.register(CreditEntry)
class CreditEntryAdmin(RecordAdmin):
    about = "A user's balance is the sum of these. To add credits, choose “Grant credits” under Users."
    list_display = ["id", "user", "amount", "reason", "key", when("at", "when"), "decide"]
    list_select_related = ["user"]
    list_filter = ["reason", "at"]
    search_fields = ["user__username", "key"]
    operations = [
        Operation(
            "take_back",
            "Take back",
            take_back,
            "Took back {}.",
            lambda entry: entry.reason == CreditEntry.Reason.GRANT,
            explanation="The user loses these credits, or all that they have left if that is less.",
        )
    ]

    def describe(self, row: CreditEntry) -> str:
        return f"{row.amount:,} credits granted to {row.user}, who has {row.user.credits:,}"


@admin.register(ApiToken)
class ApiTokenAdmin(RecordAdmin):
    about = "Only hashes are stored. Users make their own tokens; so does “wunderland createtoken USERNAME”."
    list_display = ["hint", "name", "user", when("created_at", "created"), "decide"]
    list_select_related = ["user"]
    list_filter = ["created_at"]
    search_fields = ["user__username", "name", "hint"]
    fields = ["user", "name", "hint", "created_at"]
    readonly_fields = ["hint"]
    operations = [
        Operation(
            "revoke",
            "Revoke",
            lambda token, by: revoke_token(token.user, token.pk),
            "Revoked {}.",
            explanation="A program that uses a revoked token is refused at once. This cannot be undone.",
            deletes=True,
        )
    ]


@admin.register(Attempt)
class AttemptAdmin(RecordAdmin):
    about = "What people did that is limited by the hour, such as signing up. Only hashes are stored."
    list_display = ["id", "digest", when("at", "when")]
    list_filter = ["at"]
    search_fields = ["digest"]
