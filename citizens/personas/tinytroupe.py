"""TinyTroupe agents. Their memories and mental faculties are not read."""

import re

from citizens.personality import TRAIT_NAMES

from .entry import Entry, tidy
from .estimates import estimate
from .fitting import fit
from .persona import Persona
from .refusals import unreadable

_FACTS = ("age", "gender", "nationality", "residence", "country of residence")
_BACKGROUND = ("skills", "education", "other facts", "behaviors", "relationships", "health")
_LEVELS = {"very low": 0.1, "low": 0.25, "medium": 0.5, "moderate": 0.5, "high": 0.75, "very high": 0.9}
_LEVEL = re.compile(rf"({'|'.join(_LEVELS)})(?:(?:-| to )({'|'.join(_LEVELS)}))?\b")
_BIG_FIVE = {trait: trait for trait in TRAIT_NAMES} | {"neuroticism": "emotionality"}
_BETWEEN_TOPICS = re.compile(r"[,;&()\n]|\b(?:and|especially|particularly|including|such as)\b")


def recognises(entry: Entry) -> bool:
    agent = entry.peek("persona")
    return isinstance(agent, dict) and ("name" in agent or entry.has("name", "type"))


def read(entry: Entry) -> Persona:
    if entry.text("type").lower() == "fragment":
        raise unreadable("it is a TinyTroupe fragment, which is only part of an agent")
    agent = entry.part("persona")
    persona = Persona("tinytroupe", entry.place, agent.text("name") or entry.text("name"))
    persona.labels["name"] = agent.label("name")
    if isinstance(agent.peek("occupation"), dict):
        job = agent.part("occupation")
        title, work = (
            ", ".join(filter(None, map(job.text, ("title", "organization")))),
            job.text("description"),
        )
    else:
        title, work = agent.text("occupation"), agent.text("occupation description")
    personality = agent.part("personality") if isinstance(agent.peek("personality"), dict) else agent
    tastes = agent.part("preferences")
    character = _sentences(personality.raw("traits", "personality traits", "personality"))
    style = _sentences(agent.raw("style"))
    parts = {
        "Style": style,
        "Personality": character,
        "Beliefs": _sentences(agent.raw("beliefs")),
        "Goals": _sentences(agent.raw("long term goals")),
        **{taste.capitalize(): _sentences(tastes.raw(taste)) for taste in ("likes", "dislikes")},
        "Work": work,
        **{part.capitalize(): _sentences(agent.raw(part)) for part in _BACKGROUND},
    }
    facts = [f"{fact.capitalize()}: {text}" for fact in _FACTS if (text := _sentences(agent.raw(fact)))]
    interests = _BETWEEN_TOPICS.split("\n".join(tastes.texts("interests")))
    fit(
        persona,
        bio=" ".join([_sentences(title), *facts]).strip(),
        prompt=[f"{label}: {text}" for label, text in parts.items() if text],
        topics=filter(None, (topic.strip(" .") for topic in interests)),
    )
    persona.estimates = estimate(f"{character}\n{style}") | _levels(personality.part("big five"))
    return persona


def _sentences(value: object) -> str:
    """The texts within it, in order. A model writes these files, and nests them as it likes."""
    texts, waiting = [], [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict | list):
            waiting += reversed(each.values() if isinstance(each, dict) else each)
        elif each is not None and (text := tidy(str(each))):
            texts.append(f"{text}." if text[-1].isalnum() else text)
    return " ".join(texts)


def _levels(big_five: Entry) -> dict[str, float]:
    """From such as "High. Very curious." These are another model's traits, so they count as estimates."""
    levels = {}
    for name, trait in _BIG_FIVE.items():
        if isinstance(said := big_five.peek(name), str) and (level := _LEVEL.match(said.strip().lower())):
            big_five.raw(name)
            levels[trait] = round((_LEVELS[level[1]] + _LEVELS[level[2] or level[1]]) / 2, 2)
    return levels
