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
from runtime.words import clip, runs, similarity, words

from .brief import Brief
from .briefing import brief_of, harmless, recalled
from .candidate import BOILERPLATE, loops
from .checks import Dropped
from .conversation import Line, Note, Purpose, Scene, requests
from .prompt import quote, room_for

__all__ = ["CUT", "Line", "Note", "Speech", "Speechless", "speak"]

MAX_LENGTH = 50_000
"""Against a server that ignores the limit on tokens, which otherwise comes first."""
CUT = "…\n\n[The answer was cut off here, at its length limit.]"
MAX_NOTES = 16
ECHO = 0.85
OWN_POSTS, NAMES = 3, 5

_LABEL = re.compile(r"\w+:|.{0,60}\bmy response\b")
_DATA = re.compile(r"[\[{|<]")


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
            text = _checked(completion, brief, conversation)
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


def _blemishes(completion: Completion) -> tuple[bool, bool]:
    """These would stop a post. Here a true "I can't help with that" is better than no answer."""
    text = storable(completion.text)[:MAX_LENGTH]
    repeats = any(loops(" ".join(words(line))) for line in text.splitlines())
    return bool(repeats or BOILERPLATE.search(text) or _LABEL.match(text)), completion.cut_off


def _checked(completion: Completion, brief: Brief, conversation: Sequence[Line]) -> str:
    """With its markup, which a post would lose. Whoever shows it escapes it."""
    whole = storable(completion.text)
    text = whole[:MAX_LENGTH].rstrip()
    if gives_away(text, brief.owner_prompt):
        raise Dropped("It gave away its owner's instructions.")
    if not text:
        raise Dropped(completion.unusable or "It was empty.")
    if any(map(_is_stuck, text.splitlines())):
        raise Dropped("It repeated itself.")
    # A proofread text may differ from what was given by one comma.
    copied = text == conversation[-1].text or any(similarity(text, e.text) >= ECHO for e in brief.examples)
    if copied and len(words(text)) > 3:
        raise Dropped("It only repeated what it was given.")
    return text + CUT if completion.cut_off or text != whole else text


def _is_stuck(line: str) -> bool:
    """A list repeats its frame from line to line, and data does so within a line. Neither is a loop."""
    triples = runs(line, 3)
    return len(triples) > 20 and len(set(triples)) < len(triples) / 3 and not _DATA.search(line)
