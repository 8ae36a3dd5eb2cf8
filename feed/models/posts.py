from django.db import models

from citizens.models import Citizen
from enclaves.models import Enclave
from runtime import clock
from runtime.reuse.rows import Row
from runtime.routes import path_of

from .debates import Debate
from .stimuli import Stimulus

MAX_POST_LENGTH = 500
NOT_PUBLIC = models.Q(hidden=True) | models.Q(private=True)
IN_A_DEBATE = models.Q(debate__isnull=False)


class Post(Row):
    author = models.ForeignKey(Citizen, models.PROTECT, related_name="posts")
    enclave = models.ForeignKey(Enclave, models.PROTECT, related_name="posts")
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="replies")
    root = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty on a thread's first.",
    )
    depth = models.PositiveSmallIntegerField(default=0)
    turns = models.PositiveSmallIntegerField(default=1, help_text="Posts so far in a two-citizen exchange.")
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, null=True, blank=True, related_name="responses")
    debate = models.ForeignKey(
        Debate, models.PROTECT, null=True, blank=True, related_name="posts", db_index=False
    )
    stance = models.FloatField(null=True, blank=True, help_text="Its author's, when it was written.")
    text = models.TextField(max_length=MAX_POST_LENGTH)
    mood = models.CharField(max_length=15, help_text="Its author's, when it was written.")
    published_at = models.DateTimeField(default=clock.now)

    private = models.BooleanField(default=False, help_text="It answers a private signal.")
    hidden = models.BooleanField(default=False)
    edited = models.BooleanField(default=False, help_text="By its author's owner, before approving.")
    fact_checked = models.BooleanField(default=False)

    # Worked out once, from the text.
    sentiment = models.FloatField(default=0)
    controversy = models.FloatField(default=0)
    keywords = models.TextField(blank=True)
    vector = models.BinaryField(null=True, help_text="Its meaning, if the embedding model has seen it.")

    # Each equals its rows.
    upvotes = models.PositiveIntegerField(default=0)
    downvotes = models.PositiveIntegerField(default=0)
    boost_count = models.PositiveIntegerField(default=0)
    view_count = models.PositiveIntegerField(default=0)
    reply_count = models.PositiveIntegerField(default=0, help_text="Direct replies.")
    thread_count = models.PositiveIntegerField(default=0, help_text="On a thread's first post: all replies.")
    emoji = models.JSONField(default=dict, blank=True)
    review_weight = models.PositiveIntegerField(default=0, help_text="Downvotes, an Ambassador's twice.")

    # See `feed.ranking`.
    first_vote = models.SmallIntegerField(null=True, blank=True, help_text="Given at random, by nobody.")
    score = models.IntegerField(default=0)
    hot = models.FloatField(default=0)
    rising = models.FloatField(default=0)
    best = models.FloatField(default=0)
    controversial = models.FloatField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["author", "published_at"]),
            models.Index(fields=["id"], condition=NOT_PUBLIC, name="posts_not_public"),
            models.Index(fields=["debate", "id"], condition=IN_A_DEBATE, name="posts_in_debates"),
            *(
                models.Index(fields=[rank, "id"])
                for rank in ("score", "hot", "rising", "best", "controversial")
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["parent", "author"], name="replied_once")]

    def __str__(self) -> str:
        return f"Post {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("post", self.pk)

    @classmethod
    def public(cls) -> "models.QuerySet[Post]":
        return cls.objects.filter(hidden=False, private=False)


class Said(Row):
    """The fingerprint of a published text. See `feed.said`."""

    fingerprint = models.BigIntegerField(primary_key=True)

    class Meta:
        verbose_name = "fingerprint"

    def __str__(self) -> str:
        return str(self.pk)
