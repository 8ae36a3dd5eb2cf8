from django.db import models

from accounts.models import User
from citizens.models import Evolution, Seed
from citizens.personality import TRAIT_NAMES
from runtime import clock
from runtime.routes import path_of


class Origin(models.Model):
    """That a seed came from a persona file. See `society.personas`."""

    seed = models.OneToOneField(Seed, models.CASCADE, primary_key=True, related_name="origin")
    fingerprint = models.CharField(max_length=32, help_text="By this, a later import knows the persona.")
    format = models.CharField(max_length=20)
    estimates = models.JSONField(default=dict, blank=True, help_text="The traits that the file lacked.")
    citizen = models.JSONField(
        default=dict, blank=True, help_text="The handle and settings that the file gave a seed alone."
    )

    class Meta:
        verbose_name = "imported seed"

    def __str__(self) -> str:
        return f"Origin of seed {self.seed_id}"

    @property
    def estimated(self) -> list[str]:
        """The traits that are still estimates."""
        return self.estimated_given(Evolution.objects.filter(seed_id=self.seed_id).first())

    @property
    def estimated_names(self) -> list[str]:
        return [trait.replace("_", "-") for trait in self.estimated]

    def estimated_given(self, evolution: Evolution | None) -> list[str]:
        """Drift leaves an estimate an estimate, so it is compared with the trait as its owner last set it."""
        chosen = evolution.growth.baseline if evolution else self.seed.traits
        return [trait for trait in TRAIT_NAMES if self.estimates.get(trait) == getattr(chosen, trait)]


class Upload(models.Model):
    """A persona file that was sent to the site. The file itself, with any secrets in it, is never stored."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="persona_uploads")
    name = models.CharField(max_length=100, blank=True)
    personas = models.TextField(blank=True, editable=False, help_text="While its preview is open.")
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        verbose_name = "persona upload"

    def __str__(self) -> str:
        return f"Upload {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("upload", self.pk)
