"""Letting an owner hear a seed before saving it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from random import Random
from typing import Any

from accounts.models import User
from citizens.actions.life import clean_topics
from citizens.actions.seeds import unsaved_seed
from citizens.inference import calls
from citizens.inference.availability import Availability, refusal_for
from citizens.inference.budgets import OverBudget
from citizens.models import ModelCall
from citizens.personality import baseline, mood_label
from runtime import jobs
from runtime.llm.base import ModelError
from runtime.models import Network
from runtime.rates import require_room
from runtime.transactions import write
from society.models import Sample

from .briefing import brief_of
from .checks import Dropped
from .composing import compose

PER_HOUR = 20
_HEARD = ("name", "bio", "prompt", "examples", "language", "personality_enabled")


@write()
def request_sample(owner: User, name: str, *, topics: Iterable[str] = (), **details: Any) -> Sample:
    """Queue a trial post; the row is `done` when it has text or an error. `details` are `unsaved_seed`'s."""
    seed = unsaved_seed(owner, name, **details)
    if hindrance := Availability(Network.current()).hindrance(seed):
        raise refusal_for(hindrance, "nothing can be written")
    rule = f"You can ask for {PER_HOUR} samples an hour"
    require_room(owner.samples.all(), "created_at", PER_HOUR, timedelta(hours=1), "sample_rate_limit", rule)
    checked = {field: getattr(seed, field) for field in _HEARD}
    sample = owner.samples.create(
        details={
            "seed": {**checked, "traits": seed.traits._asdict()},
            "topics": clean_topics(topics),
            "models": seed.inference_hierarchy,
        }
    )
    write_sample.enqueue(sample=sample.pk)
    return sample


@jobs.slow("society.write_sample", queue="model", lease_seconds=600)
def write_sample(*, sample: int) -> jobs.Commit:
    asked = Sample.objects.filter(pk=sample).first()
    if asked is None:
        return lambda: None
    finish = partial(Sample.objects.filter(pk=sample).update, done=True)
    seed, topics, rng = (
        unsaved_seed(asked.owner, **asked.details["seed"]),
        asked.details["topics"],
        Random(sample),
    )
    seed.inference_hierarchy = asked.details.get("models", {})
    brief = brief_of(seed, "musing", mood_label(baseline(seed.traits), seed.traits))
    brief = replace(brief, topics=tuple(topics), title=rng.choice(topics) if topics else "")
    try:
        return partial(finish, text=compose(seed, brief, rng, ModelCall.Purpose.SAMPLE)[0])
    except Dropped as fault:
        return partial(finish, error=f"That try was dropped. {fault} Try again.")
    except OverBudget as error:
        return partial(finish, error=str(error))
    except ModelError as error:
        return partial(finish, error=f"{calls.for_owner(error)} Try again in a moment.")
