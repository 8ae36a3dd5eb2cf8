"""The small interface behind which every language model sits."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

SMALL_PARAMETERS = 10**9
"""A model with fewer follows examples better than instructions."""

Progress = Callable[[str], None]
"""Told in one plain sentence what preparation is doing now, such as "Downloading the model: 42%."."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Function:
    """A tool, as a model is told of it."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema of an object."""

    @property
    def as_text(self) -> str:
        """For counting its tokens."""
        return json.dumps(vars(self), ensure_ascii=False)


@dataclass(frozen=True)
class FunctionCall:
    """What a model asked for. It may name anything, and nothing has checked it."""

    name: str
    arguments: str
    """Meant to be a JSON object."""

    @classmethod
    def of(cls, name: object, arguments: object) -> "FunctionCall":
        """Some servers send the arguments as text, and some as an object."""
        given = arguments or {}
        return cls(str(name), given if isinstance(given, str) else json.dumps(given))


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    seed: int = 0
    opening: str = ""
    """Words the answer starts with, where a model can be made to continue them. Others ignore it."""
    functions: tuple[Function, ...] = ()
    """What it may ask to call. Only for a model that `calls_tools`."""
    fixed: int = 0
    """How many of the first messages are the same in every request of this citizen, and so worth caching."""
    avoid: tuple[str, ...] = ()
    """Words the answer does not start with, where a model can be kept from them. Others ignore it."""

    odds: bool = False
    """Asks for the likeliest first tokens, where a server gives them. Others ignore it."""

    @property
    def texts(self) -> list[str]:
        """All that the model reads."""
        return [each.content for each in self.messages] + [each.as_text for each in self.functions]


@dataclass(frozen=True)
class Cached:
    """Of a prompt's tokens, those that came from the provider's cache, and those that it charged to store."""

    read: int = 0
    stored: int = 0


UNCACHED = Cached()


@dataclass(frozen=True)
class Completion:
    text: str
    """What the model meant to say: without its reasoning or control tokens."""
    cut_off: bool
    prompt_tokens: int
    completion_tokens: int
    estimated: bool = False
    """True when the server reported no usage and the token counts are guesses."""
    calls: tuple[FunctionCall, ...] = ()
    cached: Cached = UNCACHED
    unusable: str = ""
    """Why there is neither text nor a call to use, in a sentence that anyone may read."""
    odds: tuple[tuple[str, float], ...] = ()
    """Tokens that it might have begun with, each with its probability."""


class ModelError(Exception):
    """A model could not be prepared or called. The message is one sentence for the admin."""

    def __init__(
        self, message: str, *, retry: bool = False, retry_after: float | None = None, billed: bool = False
    ) -> None:
        """`billed` is for a call that the server may have worked on, such as one that timed out."""
        super().__init__(message)
        self.billed = billed
        self.retry = retry
        self.retry_after = retry_after


class Throttled(ModelError):
    """The server asks to be called less."""


class NoFault(ModelError):
    """A call came to nothing for a reason that says nothing about how the model is doing."""


class Refused(NoFault):
    """This request was turned down, perhaps for its content or length. Others may still be answered."""


class NoTools(Refused):
    """The server says that this model cannot call tools."""


class LanguageModel(Protocol):
    @property
    def name(self) -> str:
        """`provider:model`, as written in WUNDERLAND_LLM."""

    @property
    def url(self) -> str:
        """Where its server is. Empty for an embedded model."""

    @property
    def free(self) -> bool:
        """True where a call costs nothing, unless the admin says otherwise."""

    @property
    def small(self) -> bool:
        """True for a model that follows examples better than instructions."""

    @property
    def calls_tools(self) -> bool:
        """False where it is known not to. A server may still answer with `NoTools`."""

    def prepare(self, progress: Progress) -> None:
        """Download and load whatever is needed. Blocks, and does nothing the second time."""

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        """Answer each request, in order."""
