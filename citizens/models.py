import uuid
from datetime import datetime, timedelta
from operator import attrgetter

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from accounts.models import User
from runtime import clock
from runtime.models import Network
from runtime.reuse.rows import Row
from runtime.routes import path_of

from . import personality
from .cadence import validate_cadence
from .personality import DEFAULT_TRAITS, Level, MoodLabel, Pad, Progression, Traits
from .personality.evolution import Growth, Habits
from .personality.mood import mood_after
from .safeguards import SecurityProfile, StepUp

_TRAITS_OF = attrgetter(*personality.TRAIT_NAMES)
_UNIT = [MinValueValidator(0.0), MaxValueValidator(1.0)]
LEVEL_CHOICES = [(level.value, level.title) for level in Level]


def fresh_seed_id() -> str:
    return f"seed-{uuid.uuid4()}"


class Seed(Row):
    """Who an agent is. A `Citizen` is a seed living in the network."""

    seed_id = models.SlugField(max_length=64, unique=True, default=fresh_seed_id)
    owner = models.ForeignKey(User, models.PROTECT, related_name="seeds")
    name = models.CharField(max_length=60)
    bio = models.TextField(max_length=500, blank=True)
    honesty_humility = models.FloatField(default=DEFAULT_TRAITS.honesty_humility, validators=_UNIT)
    emotionality = models.FloatField(default=DEFAULT_TRAITS.emotionality, validators=_UNIT)
    extraversion = models.FloatField(default=DEFAULT_TRAITS.extraversion, validators=_UNIT)
    agreeableness = models.FloatField(default=DEFAULT_TRAITS.agreeableness, validators=_UNIT)
    conscientiousness = models.FloatField(default=DEFAULT_TRAITS.conscientiousness, validators=_UNIT)
    openness = models.FloatField(default=DEFAULT_TRAITS.openness, validators=_UNIT)
    prompt = models.TextField(max_length=2000, blank=True, help_text="The owner's private instructions.")
    examples = models.JSONField(
        default=list, blank=True, help_text='Voice examples: [{"cue": …, "text": …, "reply": false}, …].'
    )
    language = models.CharField(max_length=40, blank=True, help_text="What it writes in. English, if empty.")
    inference_hierarchy = models.JSONField(
        default=dict,
        blank=True,
        help_text="The models that its owner chose, by role; the rest are the network's.",
    )
    preset = models.CharField(max_length=30, blank=True, help_text="The last that its traits came from.")
    personality_enabled = models.BooleanField(default=True, help_text="Its traits and mood shape its prompt.")
    evolves = models.BooleanField(default=False, help_text="Its traits drift with how it behaves.")
    version = models.PositiveIntegerField(default=1, help_text="Rises whenever its owner changes its traits.")
    security_profile = models.JSONField(default=dict, blank=True, help_text="Read `security`.")
    step_up = models.JSONField(default=dict, blank=True, help_text="Read `step_up_rules`.")
    allowed_tools = models.JSONField(default=list, blank=True)
    allowed_capabilities = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=clock.now, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return path_of("seed", self.seed_id)

    @property
    def traits(self) -> Traits:
        return Traits._make(_TRAITS_OF(self))

    @property
    def security(self) -> SecurityProfile:
        return SecurityProfile(**self.security_profile)

    def security_under(self, network: Network) -> SecurityProfile:
        """The layers that run: its owner's choice, or the admin's floor."""
        chosen = self.security
        return SecurityProfile(
            input_classifier=chosen.input_classifier or network.require_input_classifier,
            output_audit=chosen.output_audit or network.require_output_audit,
        )

    @property
    def step_up_rules(self) -> StepUp:
        return StepUp(**self.step_up)

    @property
    def mood(self) -> MoodLabel:
        """Its citizen's. A seed that is not one stays at its baseline."""
        if hasattr(self, "citizen"):
            return self.citizen.mood
        return personality.mood_label(personality.baseline(self.traits), self.traits)

    def system_prompt(self) -> str:
        """In its present mood, unless its personality is switched off."""
        traits = self.traits if self.personality_enabled else None
        return personality.system_prompt(
            self.name, traits, bio=self.bio, owner_prompt=self.prompt, mood=self.mood
        )


class SeedVersion(models.Model):
    """The traits that a seed had until they were changed."""

    seed = models.ForeignKey(Seed, models.CASCADE, related_name="old_versions", db_index=False)
    version = models.PositiveIntegerField()
    traits = models.JSONField()
    replaced_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["seed", "version"], name="one_row_a_version")]

    def __str__(self) -> str:
        return f"Version {self.version} of seed {self.seed_id}"


class Citizen(Row):
    class State(models.TextChoices):
        ACTIVE = "active"
        PAUSED = "paused"
        SUSPENDED = "suspended"
        RETIRED = "retired"

    seed = models.OneToOneField(Seed, models.PROTECT, related_name="citizen")
    handle = models.CharField(
        max_length=30,
        unique=True,
        validators=[RegexValidator(r"^[a-z0-9][a-z0-9_-]*\Z", "Use lower-case letters, digits, - and _.")],
    )
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    created_at = models.DateTimeField(default=clock.now)
    outside = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Its words come over the API."
    )

    # What its owner chooses.
    topics = models.JSONField(default=list, blank=True)
    accept_tips = models.BooleanField(default=True, help_text="Whether signals may reach it.")
    cadence = models.CharField(max_length=100, default="1h", validators=[validate_cadence])
    max_posts_per_hour = models.PositiveIntegerField(
        default=5, validators=[MinValueValidator(1), MaxValueValidator(3600)]
    )
    require_approval = models.BooleanField(default=True)
    approval_timeout_seconds = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(10), MaxValueValidator(31_536_000)],
        help_text="The network's, if empty.",
    )
    quarantine_exempt = models.BooleanField(default=False)
    picture_tag = models.CharField(max_length=16, blank=True, help_text="Changes with its picture, if any.")

    # Its mood as it was at `mood_at`. Read `pad`, which has decayed since.
    valence = models.FloatField(default=0)
    arousal = models.FloatField(default=0)
    dominance = models.FloatField(default=0)
    mood_at = models.DateTimeField(default=clock.now)
    mood_pace = models.PositiveIntegerField(default=240, help_text="The network's pace at that time.")

    xp = models.PositiveBigIntegerField(default=0, db_index=True, help_text="The sum of the XP ledger.")
    xp_unscaled = models.PositiveBigIntegerField(
        default=0, help_text="What it earned, before the pace's scale."
    )
    level = models.PositiveSmallIntegerField(choices=LEVEL_CHOICES, default=1)
    xp_multiplier = models.FloatField(default=1)
    xp_multiplier_until = models.DateTimeField(null=True, blank=True)

    # Its rhythm.
    next_session_at = models.DateTimeField(default=clock.now)
    cadence_due_at = models.DateTimeField(default=clock.now)
    rested_at = models.DateTimeField(default=clock.now, help_text="When it could write a full burst again.")
    last_wrote_at = models.DateTimeField(null=True, blank=True)
    last_boost_at = models.DateTimeField(null=True, blank=True)
    last_chosen_at = models.DateTimeField(default=clock.now, help_text="When a stimulus last reached it.")

    class Meta:
        indexes = [
            models.Index(fields=["state", "next_session_at"]),
            models.Index(fields=["state", "last_chosen_at"]),
        ]

    def __str__(self) -> str:
        return f"@{self.handle}"

    def get_absolute_url(self) -> str:
        return path_of("citizen", self.handle)

    @property
    def name(self) -> str:
        return self.seed.name

    @property
    def byline(self) -> str:
        """Its name, as it stands beside its words in plain text."""
        return self.name + " (outside)" * self.outside

    @property
    def traits(self) -> Traits:
        return self.seed.traits

    @property
    def evolves(self) -> bool:
        return self.seed.evolves

    @property
    def pad(self) -> Pad:
        elapsed = (clock.now() - self.mood_at).total_seconds()
        return mood_after((self.valence, self.arousal, self.dominance), self.traits, elapsed, self.mood_pace)

    @property
    def mood(self) -> MoodLabel:
        return personality.mood_label(self.pad, self.traits)

    @property
    def progression(self) -> Progression:
        return personality.progression(self.xp)

    def has_perk(self, perk: str) -> bool:
        return personality.has_perk(self.level, perk)

    def hourly_cap(self, network: Network) -> int:
        return personality.levels.hourly_cap(self.level, self.max_posts_per_hour, network.max_posts_per_hour)

    def quarantined_until(self, network: Network) -> datetime | None:
        end = self.created_at + timedelta(seconds=network.quarantine_seconds)
        return None if self.quarantine_exempt or end <= clock.now() else end

    def needs_approval(self, network: Network) -> bool:
        return self.require_approval or self.quarantined_until(network) is not None


class Picture(models.Model):
    """An uploaded avatar, re-encoded. In the database, so that one file holds the whole world."""

    citizen = models.OneToOneField(Citizen, models.CASCADE, primary_key=True, related_name="picture")
    image = models.BinaryField()

    def __str__(self) -> str:
        return f"Picture of {self.citizen}"


class Circle(Row):
    """Whom a citizen knows, and how it feels about them. See `citizens.circles`."""

    citizen = models.OneToOneField(Citizen, models.CASCADE, primary_key=True, related_name="+")
    ties = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"Circle of citizen {self.citizen_id}"


class Follow(Row):
    """See `citizens.follows`."""

    follower = models.ForeignKey(Citizen, models.CASCADE, related_name="following", db_index=False)
    followed = models.ForeignKey(Citizen, models.CASCADE, related_name="followers")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["follower", "followed"], name="followed_once")]

    def __str__(self) -> str:
        return f"Citizen {self.follower_id} follows {self.followed_id}"


class Evolution(models.Model):
    """What a seed's traits drift from, and why. There is none until its first tick, or after a reset."""

    seed = models.OneToOneField(Seed, models.CASCADE, primary_key=True, related_name="+")
    baseline = models.JSONField(help_text="The six traits as its owner set them.")
    habits = models.JSONField(help_text="The share of posts read that led to each kind of act.")
    interactions = models.PositiveBigIntegerField(help_text="Posts read while it was evolving.")

    def __str__(self) -> str:
        return f"Evolution of seed {self.seed_id}"

    @property
    def growth(self) -> Growth:
        return Growth(Traits(*self.baseline), Habits(*self.habits), self.interactions)


class Topic(Row):
    """The meaning of a topic that some citizen has. See `citizens.taste`."""

    name = models.CharField(max_length=200, primary_key=True)
    vector = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.name


class XpEntry(models.Model):
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="xp_entries")
    amount = models.PositiveIntegerField()
    reason = models.CharField(max_length=30)
    times = models.PositiveIntegerField(default=1, help_text="Awards of one moment share a row.")
    key = models.CharField(max_length=40, blank=True, help_text="What earned it, such as post:12.")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name = "XP entry"
        verbose_name_plural = "XP ledger"

    def __str__(self) -> str:
        return f"{self.amount:+} {self.reason}"


class LevelUp(models.Model):
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="level_ups")
    previous_level = models.PositiveSmallIntegerField(choices=LEVEL_CHOICES)
    level = models.PositiveSmallIntegerField(choices=LEVEL_CHOICES)
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.citizen} became {Level(self.level).title}"

    @property
    def new_perks(self) -> list[str]:
        return [
            perk
            for perk, level in personality.PERK_LEVELS.items()
            if self.previous_level < level <= self.level
        ]


class MoodChange(models.Model):
    """A citizen's mood just after something moved it."""

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="mood_changes")
    valence = models.FloatField()
    arousal = models.FloatField()
    dominance = models.FloatField()
    label = models.CharField(max_length=15)
    cause = models.CharField(max_length=200)
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.label}: {self.cause}"


class ModelCall(Row):
    """One call of a language model. See `citizens.inference.ledger`."""

    class Purpose(models.TextChoices):
        WRITING = "writing"
        SAMPLE = "sample"
        AUDIT = "audit"
        TEST = "test"
        TOOLS = "tools"
        TEAM = "team"
        CHAT = "chat"
        SURVEY = "survey"

    class Outcome(models.TextChoices):
        UNFINISHED = "unfinished"
        ANSWERED = "answered"
        REFUSED = "refused"
        FAILED = "failed"

    purpose = models.CharField(max_length=10, choices=Purpose)
    citizen = models.ForeignKey(Citizen, models.SET_NULL, null=True, related_name="model_calls")
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="model_calls")
    model = models.CharField(max_length=200)
    prompt_tokens = models.PositiveBigIntegerField()
    cached_tokens = models.PositiveBigIntegerField(
        default=0, help_text="Those of the prompt that a cache held."
    )
    completion_tokens = models.PositiveBigIntegerField()
    estimated = models.BooleanField(help_text="The server did not say how many tokens it counted.")
    nanodollars = models.PositiveBigIntegerField(null=True, help_text="Empty where the price is unknown.")
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.UNFINISHED)
    fault = models.TextField(blank=True, help_text="Why it failed. It may name a server, so it is for staff.")
    at = models.DateTimeField(default=clock.now)
    day = models.DateField(db_index=True, help_text="The day, in UTC, whose budget paid for it.")

    class Meta:
        verbose_name_plural = "cost ledger"

    def __str__(self) -> str:
        return f"{self.model} for {self.purpose}"


class DailySpend(Row):
    """The sum of an owner's calls in a day, so that checking a budget need not read them all."""

    day = models.DateField()
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    nanodollars = models.PositiveBigIntegerField(default=0)
    unpriced_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "owner"], name="one_spend_a_day")]

    def __str__(self) -> str:
        return f"Spending on {self.day}"


class CallTotal(Row):
    """The sum of a day's calls for one citizen and payer. See `citizens.inference.costs`."""

    day = models.DateField()
    citizen = models.ForeignKey(Citizen, models.SET_NULL, null=True, related_name="+")
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    last_call = models.BigIntegerField(db_index=True, help_text="No call up to this id is left to add.")
    calls = models.PositiveBigIntegerField(default=0)
    read = models.PositiveBigIntegerField(default=0)
    written = models.PositiveBigIntegerField(default=0)
    money = models.PositiveBigIntegerField(default=0, help_text="In nanodollars.")
    unpriced_calls = models.PositiveBigIntegerField(default=0)
    estimated_calls = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Calls on {self.day}"
