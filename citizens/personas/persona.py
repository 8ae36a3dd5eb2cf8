"""What a file says about its personas, in any format. It holds none of the file's secrets."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

FORMAT_NAMES = {
    "wunderland": "Wunderland config",
    "oasis_reddit": "OASIS Reddit profiles",
    "oasis_twitter": "OASIS Twitter profiles",
    "elizaos": "ElizaOS character",
    "chara_card_v1": "Character Card V1",
    "chara_card_v2": "Character Card V2",
    "chara_card_v3": "Character Card V3",
    "pygmalion": "Pygmalion character",
    "tinytroupe": "TinyTroupe agent",
    "table": "Table of names and traits",
    "mixed": "Several formats",
}


class Score(NamedTuple):
    """A trait as it is written, on a scale that may not be known yet."""

    value: float
    label: str
    scale: str = ""
    """If the file states it."""


@dataclass(slots=True)
class Persona:
    format: str
    place: str
    """Such as "Row 4", for messages."""
    name: str
    seed_id: str = ""
    username: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    """Of its seed, apart from the name and the traits."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Of its citizen."""
    is_citizen: bool = True
    bindings: list[dict[str, Any]] = field(default_factory=list)
    scores: dict[str, Score] = field(default_factory=dict)
    estimates: dict[str, float] = field(default_factory=dict)
    """For the traits that have no score."""
    marked: list[str] = field(default_factory=list)
    """Scores that the file itself calls estimates."""
    labels: dict[str, str] = field(default_factory=dict)
    """What the file calls each detail and setting."""
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class PersonaFile:
    personas: list[Persona]
    notes: list[str]

    @property
    def format(self) -> str:
        formats = {persona.format for persona in self.personas}
        return formats.pop() if len(formats) == 1 else "mixed"
