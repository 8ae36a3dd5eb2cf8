"""From a character's example conversations to voice examples: its own turns, each with what it answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .entry import key, quoted
from .fitting import example
from .placeholders import SELF

Turn = tuple[str, str]
"""Who speaks, and what they say."""
_OWN_ROLES = {"agent", "assistant", "bot", "char"}
_STRANGER = re.compile(r"user\d*|name\d+|anon|human|you")


def is_own(speaker: str, names: Iterable[str]) -> bool:
    """By one of its names or a part of one, as "Ada" is of "Ada Quill", or by a placeholder."""
    if SELF.fullmatch(speaker) or key(speaker) in _OWN_ROLES:
        return True
    names, words = list(filter(None, names)), _words(speaker)
    if (key(speaker) or speaker) in {key(name) or name for name in names}:
        return True
    return bool(words) and not is_stranger(speaker) and any(words <= _words(name) for name in names)


def is_stranger(speaker: str) -> bool:
    return bool(_STRANGER.fullmatch(key(speaker)))


def replies(
    conversations: Sequence[Sequence[Turn]], names: Sequence[str], notes: list[str]
) -> Iterator[dict[str, Any]]:
    speakers = dict.fromkeys(speaker for turns in conversations for speaker, _ in turns)
    own = {speaker for speaker in speakers if is_own(speaker, names)}
    named = [speaker for speaker in speakers if speaker and not is_stranger(speaker)]
    if not own and len(named) == 1 and any(map(is_stranger, speakers)):
        own = set(named)
        notes.append(f"{quoted(named[0])}, the only one named in its examples, was taken to be it.")
    silent = [turns for turns in conversations if turns and not any(who in own for who, _ in turns)]
    if silent:
        heard = list(dict.fromkeys(quoted(who) for who, _ in silent[0][:10] if who and not is_stranger(who)))[
            :3
        ]
        notes.append(
            f"{len(silent):,} of its {len(conversations):,} example conversations "
            f"{'was' if len(silent) == 1 else 'were'} left out, as no speaker there has its name"
            f"{': ' if heard else ''}{', '.join(heard)}."
        )
    for turns in conversations:
        cue = ""
        for speaker, text in turns:
            if speaker in own:
                yield example(text, cue)
            cue = "" if speaker in own else text


def _words(name: str) -> set[str]:
    return set(map(key, re.split(r"[\s_-]+", name[:100]))) - {""}
