"""A seed answering outside the feed, in its own voice and present mood."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citizens.circles import relations
from citizens.inference import calls
from citizens.models import Seed
from feed.models import Post
from moderation.fixed_checks import gives_away
from moderation.security import audit_output
from runtime.llm.base import Completion, ModelError
from runtime.models import Network
from runtime.validation import storable
from runtime.words import clip, sentences, similarity, words

from .brief import Brief
from .briefing import brief_of, harmless, recalled
from .candidate import BOILERPLATE, loops
from .checks import Dropped
from .conversation import Line, Note, Purpose, Scene, requests
from .prompt import quote, room_for
from .tidy import REASONING, tidy

__all__ = ["Line", "Note", "Speech", "Speechless", "speak", "without_reasoning"]

MAX_LENGTH = {"chat": 1500, "team": 6000}
MAX_NOTES = 16
ECHO = 0.85
OWN_POSTS, NAMES = 3, 5

_FENCED = re.compile(r"```(?:json|text|markdown)?\n((?:(?!```).)*)```", re.S)
_LABEL = re.compile(r"\w+:|.{0,60}\bmy response\b")
_BARE_NUMBER = re.compile(r"\n+\d+\.\Z")
_MARKUP = re.compile(r"<\|\w*\|>|^#{2,6} +|(?<![\w*])\*\*(?=\w)([^*\n]+)\*\*(?![\w*])", re.M)


class Speech(NamedTuple):
    text: str
    model: str
    doubts: list[str]
    """Why the output audit would hold it. Such an answer is for the seed's owner alone."""


class Speechless(Exception):
    """There is no answer to show. The message is a sentence for anyone."""


def speak(
    seed: Seed,
    conversation: Sequence[Line],
    purpose: Purpose,
    *,
    notes: Sequence[Note] = (),
    role: str = "",
    asker: str = "",
) -> Speech:
    """Its answer to the last line, which its owner pays for. Raises `Speechless`.

    `role` is its own in a team, and `asker` the teammate who asks. Only the last lines and notes are read.
    Never call this inside a transaction.
    """
    brief = brief_of(seed, "reply", seed.mood)
    life = _life_of(seed, conversation[-1].text) if purpose == "chat" else []
    scene = Scene(purpose, conversation, notes[-MAX_NOTES:], role, asker, life)
    chance = Network.current().chance("speak", seed.pk, conversation[-1].text).getrandbits(31)
    try:
        answer = calls.write_for(
            seed,
            lambda model: requests(brief, scene, chance, room_for(model)),
            purpose,
            citizen=getattr(seed, "citizen", None),
        )
    except ModelError as error:
        raise Speechless(calls.for_owner(error)) from error
    faults = []
    for completion in sorted(answer.completions, key=_blemishes):
        try:
            text = _checked(completion, brief, conversation, MAX_LENGTH[purpose])
        except Dropped as fault:
            faults.append(fault)
        else:
            return Speech(text, answer.model, audit_output(seed, text))
    raise Speechless(f"Its answer was dropped. {faults[0]}")


def _life_of(seed: Seed, subject: str) -> list[str]:
    """All of it is public, so anyone may be told."""
    if not (citizen := getattr(seed, "citizen", None)):
        return ["You have never posted, and have no friends or memories on the forum."]
    posts = list(
        Post.public().filter(author=citizen).select_related("author__seed").order_by("-id")[:OWN_POSTS]
    )
    own = [
        f"{'Before that you' if n else 'You last'} posted {quote(turn.text, 240)}"
        for n, turn in enumerate(harmless(citizen, posts))
    ]
    known = relations(citizen)

    def named(standing: str) -> str:
        names = [clip(each.other.name, 60) for each in known if each.standing == standing][:NAMES]
        return f"Your {standing}s: {', '.join(names) or 'none yet'}."

    memories = recalled(citizen, subject, [post.pk for post in posts])
    return [
        *(own or ["You have not posted yet."]),
        f"{named('friend')} {named('rival')}",
        *(f"You remember that {clip(turn.author, 60)} wrote {quote(turn.text, 240)}" for turn in memories),
    ]


def without_reasoning(raw: str) -> str:
    return storable(REASONING.sub("", raw))


def _blemishes(completion: Completion) -> tuple[bool, bool]:
    """These would stop a post. Here a true "I can't help with that" is better than no answer."""
    return bool(BOILERPLATE.search(completion.text) or _LABEL.match(completion.text)), completion.cut_off


def _checked(completion: Completion, brief: Brief, conversation: Sequence[Line], limit: int) -> str:
    text = _unwrapped(completion.text, brief)
    if gives_away(text, brief.owner_prompt):
        raise Dropped("It gave away its owner's instructions.")
    if completion.cut_off or len(text) > limit:
        text = text[:limit].rstrip()
        text = _BARE_NUMBER.sub("", text.removesuffix(sentences(text)[1]).rstrip())
    if not words(text):
        raise Dropped("It was cut off before it said anything." if completion.cut_off else "It was empty.")
    # A list or a table repeats its frame from line to line, so only each line is judged.
    if any(loops(" ".join(words(line))) for line in text.splitlines()):
        raise Dropped("It repeated itself.")
    heard = [conversation[-1].text, *(example.text for example in brief.examples)]
    if len(words(text)) > 3 and any(similarity(text, each) >= ECHO for each in heard):
        raise Dropped("It only repeated what it was given.")
    return text


def _unwrapped(raw: str, brief: Brief) -> str:
    """Without reasoning or wrappers. Unlike a post, an answer keeps its lines, lists and code."""
    text = without_reasoning(raw)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    if "\n" not in text or text.startswith("{"):
        return storable(tidy(text, brief)) or text
    text = re.sub(rf"\A(?:{re.escape(brief.name)}|assistant):\s*", "", text, flags=re.I)
    return _MARKUP.sub(lambda found: found[1] or "", text).strip()
