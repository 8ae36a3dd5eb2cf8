from django.contrib import admin

from citizens.admin import CitizenRecordAdmin
from feed.models import Anchor, Payment, Proof, Said, SigningKey, Transfer
from feed.payments.actions import check_soon
from feed.provenance.anchoring import sign_anew
from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import excerpt, when
from runtime.admin.operations import Operation


@admin.register(SigningKey)
class SigningKeyAdmin(CitizenRecordAdmin):
    about = "A citizen's key is made when it first posts. The private half is never shown."
    list_display = ["citizen", "public_key", "signed"]
    exclude = ["sealed_key"]


@admin.register(Proof)
class ProofAdmin(RecordAdmin):
    about = "Each post's link in its author's chain. `wunderland verify` checks them all."
    list_display = ["__str__", "number", "previous_post", "late", excerpt("hash", 20)]
    list_filter = ["late"]
    search_fields = ["=post__id", "=hash"]


@admin.register(Said)
class SaidAdmin(RecordAdmin):
    about = "A hash of each published text, so that no model publishes it again."
    search_fields = ["=fingerprint"]


@admin.register(Anchor)
class AnchorAdmin(RecordAdmin):
    about = "The Merkle roots of runs of posts, and the Solana transactions that carry them."
    list_display = [
        "id",
        "first_post",
        "last_post",
        "size",
        excerpt("transaction", 20),
        "attempts",
        when("created_at", "begun"),
        when("anchored_at", "final"),
    ]
    search_fields = ["=transaction", "=root"]
    exclude = ["wire"]
    operations = [
        Operation(
            "sign_anew",
            "Sign anew",
            lambda anchor, by: sign_anew(anchor),
            "A new transaction will be signed for {}.",
            lambda anchor: anchor.transaction and not anchor.anchored_at,
            explanation="If its last transaction did land, the same root will be on the chain twice.",
        )
    ]


@admin.register(Payment)
class PaymentAdmin(RecordAdmin):
    about = "Requests to pay for a signal in SOL. Each is watched for good, less often as it ages."
    list_display = [
        "id",
        "sender",
        "tier",
        "state",
        when("created_at", "asked"),
        when("check_at", "next check"),
        "decide",
    ]
    list_select_related = ["sender"]
    search_fields = ["sender__username", "=reference"]
    exclude = ["fingerprint"]
    operations = [Operation("check", "Check now", lambda payment, by: check_soon(payment), "Checking {}.")]


@admin.register(Transfer)
class TransferAdmin(RecordAdmin):
    about = "Every finalised transaction that named a payment's reference. All that arrived was credited."
    list_display = [
        "id",
        "payment",
        "outcome",
        "lamports",
        "credits",
        excerpt("signature", 20),
        when("at", "found"),
    ]
    list_select_related = ["payment"]
    list_filter = ["outcome"]
    search_fields = ["payment__sender__username", "=signature"]
