"""Keeping on record the traits that an owner replaces. Drift makes no version: it has its own baseline."""

from citizens.models import Seed
from citizens.personality import Traits


def supersede(seed: Seed, before: Traits) -> None:
    """For a stored seed whose traits were `before`. Use within a `write()`."""
    if seed.traits != before:
        seed.old_versions.create(version=seed.version, traits=before._asdict())
        seed.version += 1
        seed.save(update_fields=["version"])
