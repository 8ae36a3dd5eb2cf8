"""Binding a seed to a channel."""

from accounts.access import require_owner
from accounts.models import User
from citizens.models import Seed
from runtime.sealing import seal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text
from society.models.bindings import Binding

MOST = 20


@write()
def bind(
    seed: Seed, *, by: User, platform: str, channel_id: str, is_active: bool = True, destination: str = ""
) -> Binding:
    """Binding the same channel again changes that binding, and keeps its destination if none is given."""
    require_owner(by, seed.owner_id)
    names = {
        "platform": clean_text("platform", " ".join(platform.lower().split()), 40),
        "channel_id": clean_text("channel_id", " ".join(channel_id.split()), 200),
    }
    binding = seed.bindings.filter(**names).first() or Binding(seed=seed, **names)
    if binding.pk is None and seed.bindings.count() >= MOST:
        raise InvalidField("platform", f"a seed has at most {MOST} bindings.", code="too_many_bindings")
    binding.is_active = is_active
    if destination:
        binding.sealed_destination = seal(destination)
    binding.save()
    return binding


@write()
def unbind(binding: Binding, *, by: User) -> None:
    require_owner(by, binding.seed.owner_id)
    binding.delete()
