"""The draft that a model writes to show that it works: a real prompt and the real checks, for nobody."""

from dataclasses import replace
from functools import partial
from random import Random

from citizens.inference.health import Trial
from citizens.models import Seed
from citizens.personality import MoodLabel
from moderation.models import Draft
from runtime.llm.base import LanguageModel

from .briefing import RECENT_DRAFTS, brief_of
from .composing import draft_in
from .prompt import build_requests, room_for

TOPICS = ("public libraries", "bicycle lanes", "paper maps", "night trains", "vegetable gardens")


def trial_draft(model: LanguageModel, number: int) -> Trial:
    """Recent drafts count against it, or a model that always says the same would pass."""
    topic = TOPICS[number % len(TOPICS)]
    brief = replace(brief_of(Seed(name="Tester"), "musing", MoodLabel.CURIOUS), topics=(topic,), title=topic)
    recent = list(Draft.objects.order_by("-id").values_list("text", flat=True)[:RECENT_DRAFTS])
    requests = build_requests(brief, Random(number), room_for(model))
    return Trial(requests, partial(draft_in, brief=brief, recent=recent))
