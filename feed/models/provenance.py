from django.db import models

from citizens.models import Citizen
from runtime import clock
from runtime.reuse.rows import Row

from .posts import Post


class SigningKey(Row):
    """A citizen's Ed25519 key, made when it first posts. Its latest also marks the end of its chain."""

    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="signing_keys")
    public_key = models.CharField(max_length=64)
    sealed_key = models.TextField(help_text="Encrypted. Empty once it signs no more.")
    signed = models.PositiveIntegerField(default=0, help_text="The length of the chain.")
    last_post = models.BigIntegerField(null=True)
    last_hash = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"Key of citizen {self.citizen_id}"


class Proof(Row):
    """A post's link in its author's chain. See `feed.provenance.canonical`."""

    post = models.OneToOneField(Post, models.PROTECT, primary_key=True, related_name="proof")
    number = models.PositiveIntegerField(help_text="Its place in the chain, from 1.")
    previous_post = models.BigIntegerField(null=True)
    previous_hash = models.CharField(max_length=64, blank=True)
    late = models.BooleanField(help_text="Signed by an upgrade, after it was published.")
    salt = models.CharField(max_length=32, blank=True, help_text="Erased with the text.")
    text_hash = models.CharField(max_length=64)
    content_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)
    signature = models.CharField(max_length=128)

    def __str__(self) -> str:
        return f"Proof of post {self.post_id}"


class Anchor(models.Model):
    """The Merkle root of a run of posts, and the transaction that carries it. See `provenance.anchoring`."""

    first_post = models.BigIntegerField(unique=True)
    last_post = models.BigIntegerField(unique=True)
    size = models.PositiveIntegerField(help_text="How many posts it covers.")
    root = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=clock.now)

    # The present attempt, stored before it is sent.
    transaction = models.CharField(max_length=88, blank=True)
    wire = models.TextField(blank=True, help_text="The signed transaction, in Base64.")
    cluster = models.CharField(max_length=44, blank=True)
    payer = models.CharField(max_length=44, blank=True)
    signed_slot = models.BigIntegerField(default=0)
    last_valid_height = models.BigIntegerField(default=0)
    attempts = models.PositiveIntegerField(default=0, help_text="Transactions signed for it.")
    check_at = models.DateTimeField(
        null=True, default=clock.now, db_index=True, help_text="Empty once final."
    )
    anchored_at = models.DateTimeField(null=True, help_text="When it was found to be final.")

    def __str__(self) -> str:
        return f"Anchor {self.pk}"
