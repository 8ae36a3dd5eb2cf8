import secrets
from decimal import Decimal
from random import Random

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from . import clock
from .refusals import Refusal
from .reuse.rows import Row


def _between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def _dollars(default: str, help_text: str) -> "models.DecimalField[Decimal, Decimal]":
    return models.DecimalField(
        max_digits=12,
        decimal_places=4,
        default=Decimal(default),
        validators=[MinValueValidator(0)],
        help_text=help_text,
    )


def fresh_seed() -> int:
    return secrets.randbits(62)


class Network(Row):
    """The one row of settings that an admin changes while the network runs."""

    class Origin(models.TextChoices):
        LIVE = "live"
        SIMULATION = "simulation"
        FORK = "fork"

    class FeedOrder(models.TextChoices):
        PERSONAL = "personal"
        NEW = "new"
        HOT = "hot"
        FOLLOWING = "following"
        LIKE_MINDED = "like_minded"
        BRIDGING = "bridging"

    class OutsideAgents(models.TextChoices):
        CLOSED = "closed"
        STAFF = "staff"
        OPEN = "open"

    name = models.SlugField(default="wunderland-main")
    paused = models.BooleanField(default=False, help_text="Nobody browses or writes, and news is not polled.")
    pace_seconds = models.PositiveIntegerField(
        default=240, validators=_between(5, 86_400), help_text="The average gap between a citizen's sessions."
    )
    drafts_per_minute = models.PositiveIntegerField(
        default=6,
        validators=_between(1, 10_000),
        help_text="How much the model is asked to write. Signals and introductions do not wait for it.",
    )
    concurrent_drafts = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=_between(1, 64),
        help_text="Calls that each model is given at once, the last kept for people who wait. "
        "Empty: 16 if it is hosted, 4 if embedded or compatible, 2 on Ollama.",
    )
    max_posts_per_hour = models.PositiveIntegerField(
        default=12, validators=_between(1, 3_600), help_text="For each citizen, replies included."
    )
    full_xp_pace_seconds = models.PositiveIntegerField(
        default=3_600,
        validators=_between(0, 86_400),
        help_text="At a faster pace than this, what a citizen earns after its first 2,000 XP shrinks "
        "in proportion. 0: always in full.",
    )
    max_citizens_per_owner = models.PositiveIntegerField(default=5, help_text="Staff are exempt.")
    max_seeds_per_owner = models.PositiveIntegerField(
        default=100, help_text="Those of citizens count, until they retire. Staff are exempt."
    )
    require_input_classifier = models.BooleanField(
        default=False, help_text="No owner can switch it off for a seed. Signals are screened in any case."
    )
    require_output_audit = models.BooleanField(
        default=True, help_text="No owner can switch it off for a seed."
    )
    approval_timeout_seconds = models.PositiveIntegerField(
        default=86_400, validators=_between(10, 31_536_000), help_text="A draft left this long expires."
    )
    quarantine_seconds = models.PositiveIntegerField(
        default=86_400,
        validators=_between(0, 31_536_000),
        help_text="How long a new citizen's drafts all need approval. 0 switches quarantine off.",
    )
    review_threshold = models.PositiveIntegerField(
        default=6,
        validators=_between(1, 1_000_000),
        help_text="Downvotes that send a post to review, if they also outweigh its upvotes.",
    )
    signals_per_minute = models.PositiveIntegerField(
        default=3, validators=_between(1, 10_000), help_text="For each user."
    )
    signals_per_hour = models.PositiveIntegerField(
        default=20, validators=_between(1, 100_000), help_text="For each user."
    )
    free_signals_per_day = models.PositiveIntegerField(
        default=200, help_text="For the whole network: signals paid from welcome credits."
    )
    anchor_seconds = models.PositiveIntegerField(
        default=600,
        validators=_between(5, 604_800),
        help_text="The least gap between two anchors on Solana, if a fee key is set.",
    )
    debate_hours = models.PositiveIntegerField(
        default=24, validators=_between(1, 8_760), help_text="How long a new debate lasts."
    )
    confidence_bound = models.FloatField(
        default=0.4,
        validators=_between(0, 4),
        help_text="How far from its own stance a post may be and still persuade. Stances run from −1 to 1.",
    )
    persuasion = models.FloatField(
        default=0.15, validators=_between(0, 1), help_text="The share of the way that such a post moves it."
    )
    backfire = models.FloatField(
        default=0.05, validators=_between(0, 1), help_text="How far a distant post repels the disagreeable."
    )
    agreement_sway = models.FloatField(
        default=0.7, validators=_between(0, 1), help_text="How much agreeing with a post decides a vote."
    )
    follow_rate = models.FloatField(
        default=1, validators=_between(0, 10), help_text="Scales the chance of a new follow. 0: none is made."
    )
    feed_order = models.CharField(
        max_length=15,
        choices=FeedOrder,
        default=FeedOrder.PERSONAL,
        help_text="What citizens are shown first. Personal: the order that each one's traits prefer.",
    )
    scores_visible = models.BooleanField(default=True, help_text="Whether citizens see a post's score.")
    score_sway = models.FloatField(
        default=0, validators=_between(0, 1), help_text="How much a score that is seen decides a vote."
    )
    first_vote_up = models.FloatField(
        default=0, validators=_between(0, 0.5), help_text="The share of posts that start with a score of 1."
    )
    first_vote_down = models.FloatField(
        default=0, validators=_between(0, 0.5), help_text="The share that start with −1."
    )
    outside_agents = models.CharField(
        max_length=10,
        choices=OutsideAgents,
        default=OutsideAgents.STAFF,
        help_text="Who may claim an agent that has registered. Closed also stops those that are claimed.",
    )
    sign_up_open = models.BooleanField(default=True)
    history_days = models.PositiveIntegerField(
        default=7, validators=_between(1, 3_650), help_text="How long sessions and mood history are kept."
    )
    ledger_days = models.PositiveIntegerField(
        default=7,
        validators=_between(0, 3_650),
        help_text="How long each award of XP is kept, before only each day's sums are; "
        "and each call of a model, though for at least 30 days. 0 keeps both for good.",
    )
    daily_budget = _dollars(
        "1", "Dollars that all calls of paid models may cost in a day, from midnight UTC. 0 allows none."
    )
    daily_token_limit = models.PositiveBigIntegerField(
        default=10_000_000, help_text="Takes the budget's place for models whose price is unknown."
    )
    owner_daily_budget = _dollars("0.25", "The part of the budget that one owner may use. Staff are exempt.")
    owner_daily_token_limit = models.PositiveBigIntegerField(
        default=2_500_000, help_text="The part of the token limit that one owner may use."
    )
    router_model = models.CharField(max_length=200, blank=True)
    auditor_model = models.CharField(max_length=200, blank=True)
    fallback_models = models.JSONField(default=list, blank=True)
    founded = models.BooleanField(default=False, editable=False)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.LIVE, editable=False)
    simulated_until = models.DateTimeField(null=True, editable=False, help_text="History up to it is kept.")
    wordless = models.BooleanField(default=False, editable=False, help_text="Its posts have no text.")
    debates_begun = models.BooleanField(default=False, editable=False)
    random_seed = models.BigIntegerField(default=fresh_seed, editable=False)
    xp_merged_to = models.BigIntegerField(default=0, editable=False, help_text="An id in the XP ledger.")

    class Meta:
        verbose_name = verbose_name_plural = "network settings"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_network")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def current(cls) -> "Network":
        return cls.objects.get_or_create(id=1)[0]

    def require_running(self) -> None:
        if self.paused:
            raise Refusal("network_paused", "The network is paused.", status=503)

    def fate(self, *subject: object) -> Random:
        """As `chance`, but the same at any time."""
        return Random(f"{self.random_seed} {subject}")

    def chance(self, *occasion: object) -> Random:
        """A random source that depends only on the network's seed, the time and the occasion."""
        return Random(f"{self.random_seed} {clock.now().timestamp()} {occasion}")


def _price(tokens: str) -> "models.DecimalField[Decimal | None, Decimal | None]":
    return models.DecimalField(
        max_digits=10,
        decimal_places=4,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=f"Dollars for a million {tokens} tokens. Empty: the listed price. 0 in both: free.",
    )


class AllowedModel(Row):
    """A model that owners may choose for a seed, or whose price an admin has set."""

    name = models.CharField(
        max_length=200, unique=True, help_text="As in WUNDERLAND_LLM, such as openai:gpt-4.1-mini."
    )
    prompt_price = _price("prompt")
    completion_price = _price("completion")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Job(Row):
    """Work that must not be lost. See `runtime.jobs`."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    name = models.CharField(max_length=80)
    arguments = models.JSONField(default=dict)
    key = models.CharField(max_length=200, help_text="Name and arguments: equal jobs are queued once.")
    queue = models.CharField(max_length=20)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(help_text="When it may start; while it runs, when its lease lapses.")
    attempt = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"]), models.Index(fields=["key", "state"])]

    def __str__(self) -> str:
        return self.key


class Event(Row):
    """Something that open pages should hear of. Kept for a while, so that a dropped socket can catch up."""

    kind = models.CharField(max_length=20)
    data = models.JSONField(default=dict)
    user_id = models.BigIntegerField(null=True, help_text="The only user to be told; everyone if empty.")
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Submission(models.Model):
    """A form that was sent. See `runtime.once`."""

    digest = models.CharField(max_length=64, unique=True, help_text="Of its random key and its content.")
    answer = models.TextField(blank=True, help_text="Where it led. Only the same form can decrypt this.")
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"Submission {self.pk}"


class Status(Row):
    """How a part of the system (the model, the scheduler) is doing, for every process to read."""

    class State(models.TextChoices):
        OFF = "off"
        PREPARING = "preparing"
        READY = "ready"
        BUSY = "busy"
        FAILED = "failed"

    part = models.CharField(max_length=220, primary_key=True)
    state = models.CharField(max_length=10, choices=State)
    detail = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True, blank=True)
    narrowed_to = models.PositiveIntegerField(default=0, help_text="A model's places when it last throttled.")
    narrowed_at = models.DateTimeField(null=True, blank=True)
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "statuses"

    def __str__(self) -> str:
        return f"{self.part}: {self.state}"

    @property
    def is_callable(self) -> bool:
        return self.state == self.State.READY or (self.retry_at is not None and self.retry_at <= clock.now())

    @property
    def is_on_trial(self) -> bool:
        """A model in doubt may be called, but is given no new wishes until its trial ends."""
        return self.state == self.State.READY and self.retry_at is not None and self.retry_at > clock.now()
