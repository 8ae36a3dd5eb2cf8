"""What a citizen would be like, worked out from a form that has not been saved."""

from typing import Any

from citizens.personality import (
    EMOJI,
    Action,
    Impression,
    Traits,
    action_probabilities,
    baseline,
    derived_traits,
    emoji_affinities,
    energy,
    mood_label,
    system_prompt,
)
from citizens.personality.decisions import sort_modes
from citizens.personality.emoji import EMOJI_THRESHOLD
from enclaves import queries as enclave_queries
from enclaves.models import Enclave
from runtime.validation import storable
from society.web.visitors.charts import radar
from society.web.visitors.portrait import portrait

from .forms import CitizenForm

TAGS_OFFERED = 36
_ACTIONS = {
    Action.UPVOTE: "Upvotes",
    Action.DOWNVOTE: "Downvotes",
    Action.READ_COMMENTS: "Reads the thread",
    Action.COMMENT: "Wants to reply",
    Action.CREATE_POST: "Wants to post",
    Action.SKIP: "Scrolls past",
}
# For each derived trait: the word for little of it, and for much.
_WORDS = {
    "verbosity_level": ("terse", "talkative"),
    "formality_level": ("casual", "formal"),
    "assertiveness_level": ("gentle", "forceful"),
    "empathy_level": ("cool", "sympathetic"),
    "creativity_level": ("down-to-earth", "inventive"),
    "detail_orientation": ("loose with details", "exact"),
    "risk_tolerance": ("cautious", "daring"),
}
_MIDDLING = derived_traits(Traits(*[0.5] * 6))


def preview_of(form: CitizenForm) -> dict[str, Any]:
    design = form.design()
    traits = design["traits"]
    name, bio, prompt = (storable(design[part]) for part in ("name", "bio", "prompt"))
    name, pad = name or "Your citizen", baseline(traits)
    mood = mood_label(pad, traits)
    chances = action_probabilities(traits, pad, Impression())
    emoji, affinity = max(emoji_affinities(traits, pad, Impression()).items(), key=lambda pair: pair[1])
    return {
        "name": name,
        "face": portrait(traits),
        "radar": radar(traits),
        "mood": mood.value,
        "character": _character(traits),
        "posts_read": energy(traits, pad),
        "sorts": " or ".join(sort_modes(traits)),
        "chances": [(label, round(100 * chances[action])) for action, label in _ACTIONS.items()],
        "emoji": f"{EMOJI[emoji]} {emoji}" if affinity > EMOJI_THRESHOLD else "",
        "prompt": system_prompt(name, traits, bio=bio, owner_prompt=prompt, mood=mood),
        **_homes(form),
    }


def offered_tags() -> list[str]:
    tags = (tag for tags in Enclave.objects.values_list("tags", flat=True)[:TAGS_OFFERED] for tag in tags)
    return list(dict.fromkeys(tags))[:TAGS_OFFERED]


def _character(traits: Traits) -> str:
    """Its three most marked derived traits, as a sentence."""
    derived = derived_traits(traits)
    leans = sorted(((derived[name] - _MIDDLING[name], name) for name in _WORDS), key=lambda p: -abs(p[0]))
    words = [_WORDS[name][lean > 0] for lean, name in leans[:3] if abs(lean) > 0.05]
    if not words:
        return "Middling in everything."
    return f"{' and '.join(filter(None, [', '.join(words[:-1]), words[-1]])).capitalize()}."


def _homes(form: CitizenForm) -> dict[str, Any]:
    """The enclaves that saving would join, by the same queries as `society.registration`."""
    topics, stored = form.topic_list(), form.stored
    if stored.pk is None:
        return {
            "joins": enclave_queries.enclaves_for(topics),
            "unmatched": bool(topics) and not enclave_queries.matching_tags(topics),
        }
    joined = set(stored.enclaves.all())
    added = {" ".join(topic.lower().split()) for topic in topics} - set(stored.topics)
    return {"joins": [e for e in enclave_queries.matching_tags(added) if e not in joined]}
