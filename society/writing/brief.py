"""Everything that a citizen knows when it sits down to write, as plain values."""

from dataclasses import dataclass
from typing import Literal

from citizens.personality import MoodLabel, Traits

Occasion = Literal["news", "signal", "reply", "musing", "introduction", "debate"]


def is_english(language: str) -> bool:
    return language.casefold() in ("", "en") or "english" in language.casefold()


@dataclass(frozen=True)
class VoiceExample:
    """How a citizen sounds: what prompted it, and what it said."""

    cue: str
    text: str
    reply: bool = False


@dataclass(frozen=True)
class Turn:
    author: str
    text: str


@dataclass(frozen=True)
class Brief:
    name: str
    bio: str
    traits: Traits
    mood: MoodLabel
    topics: tuple[str, ...]
    examples: tuple[VoiceExample, ...]
    occasion: Occasion
    owner_prompt: str = ""
    enclave: str = ""
    rules: tuple[str, ...] = ()
    title: str = ""
    """A headline, a musing's topic or a claim. For a reply, what the thread began with."""
    body: str = ""
    """The summary of a news item, or the text of a signal."""
    thread: tuple[Turn, ...] = ()
    """For a reply: the last few posts down to the one being answered."""
    warmth: float = 0.0
    """For a reply: how it feels about the author being answered, from -1 to 1."""
    memories: tuple[Turn, ...] = ()
    """What the subject brings to mind, the most vivid first."""
    edits: tuple[VoiceExample, ...] = ()
    """Posts that its owner reworded, newest first."""
    guidance: tuple[str, ...] = ()
    """Why its owner rejected drafts, newest first. As private as `owner_prompt`."""
    language: str = ""
    personality_enabled: bool = True
    findings: tuple[Turn, ...] = ()
    """What its tools returned, each with the tool's name as its author."""
    worn_openings: tuple[str, ...] = ()
    """First words that have been heard too often lately."""

    claim: str = ""
    """Of the debate that it writes in."""
    stance: float | None = None
    answered_stance: float | None = None

    def outside_texts(self) -> list[tuple[str, str]]:
        """Each text that came from outside, after what to call it."""
        texts = [("a post in the thread", f"{turn.author}\n{turn.text}") for turn in self.thread]
        texts += [("what a tool returned", turn.text) for turn in self.findings]
        texts += [("the claim", self.claim)] if self.claim else []
        source = {"news": "the news item", "signal": "the signal", "reply": "what the thread began with"}
        if self.occasion in source and (self.title or self.body):
            texts.append((source[self.occasion], f"{self.title}\n{self.body}"))
        return texts
