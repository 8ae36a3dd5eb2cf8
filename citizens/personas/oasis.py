"""OASIS profiles: Reddit's, usually JSON, and Twitter's, usually CSV."""

import re

from .entry import Entry
from .estimates import estimate
from .fitting import example, fit
from .persona import Persona

COLUMNS = {"realname", "username", "userchar", "persona", "previoustweets", "interestedtopics", "mbti"}
_NAMES = ("realname", "name", "username")
_FACTS = ("age", "gender", "country", "profession")


def recognises(entry: Entry) -> bool:
    return entry.has("user_char") or (entry.has("persona") and entry.has("realname", "username"))


def read(entry: Entry) -> Persona:
    kind = "oasis_twitter" if entry.has("user_char") else "oasis_reddit"
    persona = Persona(kind, entry.place, entry.text(*_NAMES), username=entry.text("username"))
    persona.labels["name"] = entry.label(*_NAMES)
    bio, character = entry.text("bio", "description"), entry.text("persona", "user_char")
    facts = " ".join(f"{fact.capitalize()}: {text}." for fact in _FACTS if (text := entry.text(fact)))
    # "Culture & Society" is two interests: as one topic it would match only texts with both words.
    listed = entry.texts("interested_topics", "topics", separators=";|\n")
    topics = [topic for each in listed for part in re.split("[&,]", each) if (topic := part.strip())]
    posts = map(example, entry.texts("previous_tweets"))
    fit(persona, bio=bio, prompt=[character, facts], examples=posts, topics=topics)
    persona.estimates = estimate(f"{bio}\n{character}", entry.text("mbti"))
    return persona
