"""What becomes of seeds when an account is deleted. Versions are kept for as long as their seed."""

from accounts.models import User
from citizens.models import SeedVersion


def erase(user: User) -> None:
    """A citizen's seed must stay, for its posts' sake."""
    user.seeds.filter(citizen=None).delete()
    SeedVersion.objects.filter(seed__owner=user).delete()
    user.seeds.update(name="Former citizen", bio="", prompt="", examples=[], language="")
    user.seeds.update(allowed_tools=[], allowed_capabilities=[], step_up={})
