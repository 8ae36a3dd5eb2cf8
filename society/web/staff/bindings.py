from functools import partial

from django.contrib import admin

from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import excerpt, when
from runtime.admin.operations import Operation
from society.bindings import actions, delivery
from society.models.bindings import Binding, ChatTurn, Delivery


@admin.register(Binding)
class BindingAdmin(RecordAdmin):
    about = (
        "Where seeds deliver their posts. Destinations are encrypted, and set on each seed's Bindings page."
    )
    list_display = ["id", "seed", "platform", "channel_id", "status", excerpt("last_error")]
    list_select_related = ["seed"]
    list_filter = ["is_active", "platform"]
    search_fields = ["seed__name", "seed__seed_id", "channel_id"]
    exclude = ["sealed_destination", "sealed_signing_secret", "sealed_session", "bot_digest"]
    readonly_fields = ["has_destination"]
    operations = [
        Operation(
            "test",
            "Send a test",
            delivery.send_test,
            "Queued a test for {}.",
            lambda row: row.has_destination,
        ),
        Operation(
            "off",
            "Switch off",
            partial(actions.change, is_active=False),
            "Switched off {}.",
            lambda row: row.is_active,
        ),
        Operation(
            "on",
            "Switch on",
            partial(actions.change, is_active=True),
            "Switched on {}.",
            lambda row: not row.is_active,
        ),
        Operation(
            "remove",
            "Remove",
            actions.unbind,
            "Removed {}.",
            explanation="Its destination and its record of deliveries are erased.",
            deletes=True,
        ),
    ]


@admin.register(Delivery)
class DeliveryAdmin(RecordAdmin):
    about = "Messages sent through bindings. Kept for the network's history period."
    list_display = ["id", "binding", "kind", "state", "tries", excerpt("error"), when("created_at", "when")]
    list_select_related = ["binding"]
    list_filter = ["state", "kind"]
    search_fields = ["binding__seed__name", "binding__channel_id", "error"]


@admin.register(ChatTurn)
class ChatTurnAdmin(RecordAdmin):
    about = "What people said to seeds, and the answers. Kept for the network's history period."
    list_display = ["id", "seed", "person", "state", excerpt("text"), when("created_at", "when")]
    list_select_related = ["seed", "person"]
    list_filter = ["state"]
    search_fields = ["seed__name", "person__username"]
