"""A model on a server, whichever protocol it speaks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from runtime.http import FetchError, NotSent, Reply, fetch
from runtime.llm.base import (
    UNCACHED,
    Cached,
    Completion,
    FunctionCall,
    Message,
    ModelError,
    Progress,
    Refused,
    Request,
)
from runtime.llm.endings import Ending, ending_of
from runtime.llm.faults import NoSystemRole, fault_in
from runtime.llm.providers import Server
from runtime.llm.unwrapping import unwrap

TIMEOUT_SECONDS = 120.0
BYTES_PER_TOKEN = 3
"""For estimates. English runs nearer four, so a budget errs towards spending less."""
MOST_TOKENS = 10**8
"""A count above this is not believed."""

without_system_role: set[tuple[str, str]] = set()
"""The address and name of each model that has refused that role to this process."""


@dataclass(frozen=True)
class ServedModel(Server):
    ask: Callable[["ServedModel", Request], Completion] = field(kw_only=True)
    free: bool = False
    small: bool = False
    calls_tools: bool = True

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    def prepare(self, progress: Progress) -> None:
        """The server holds the model, so there is nothing to do."""

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        """After `NoSystemRole`, the same requests are sent in a form that the server takes."""
        if (self.url, self.model) in without_system_role:
            requests = [_as_the_users(request) for request in requests]
        try:
            return [self._answer(request) for request in requests]
        except NoSystemRole as refusal:
            if requests[0].messages[0].role != "system":
                raise Refused(str(refusal)) from None
            without_system_role.add((self.url, self.model))
            raise

    def _answer(self, request: Request) -> Completion:
        try:
            return self.ask(self, request)
        except ModelError:
            raise
        except ImportError as error:
            raise ModelError(f"The package {error.name} is missing; install Wunderland again.") from None
        except Exception as error:
            # An SDK wraps what `post` raises, and has no one class for a strange reply.
            cause = error.__cause__
            raise (cause if isinstance(cause, ModelError) else self.strange_reply()) from None

    def post(self, url: str, headers: Mapping[str, str], body: object) -> Reply:
        """A reply that reports no error. Every provider's requests pass through here."""
        try:
            reply = fetch(url, method="POST", headers=headers, json=body, timeout=TIMEOUT_SECONDS)
        except FetchError as error:
            said = f"{error} Check that the server is running, and {self.url_variable}."
            raise ModelError(said, retry=True, billed=not isinstance(error, NotSent)) from None
        if fault := fault_in(reply, self):
            raise fault
        return reply

    def required(self, completion: Completion | None) -> Completion:
        if completion is None:
            raise self.strange_reply()
        return completion

    def strange_reply(self) -> ModelError:
        return ModelError(
            f"The model server's reply is not a chat completion; check {self.url_variable}.", billed=True
        )


def _as_the_users(request: Request) -> Request:
    """With the instructions at the head of the first user turn."""
    match request.messages:
        case Message("system", told), Message("user", asked), *rest:
            fixed = max(0, request.fixed - 1)
            return replace(request, messages=(Message("user", f"{told}\n\n{asked}"), *rest), fixed=fixed)
    return request


def counted(
    request: Request,
    text: str,
    finish_reason: object,
    read: object,
    written: object,
    *,
    thinking: str = "",
    calls: Sequence[FunctionCall] = (),
    cached: tuple[object, object] = (0, 0),
) -> Completion:
    """The answer unwrapped, with the server's counts of tokens, or estimates if none make sense."""
    # JSON can spell half of a surrogate pair, which no database stores.
    raw = text.encode(errors="ignore").decode()
    text, unusable = unwrap(raw, finish_reason, thinking)
    ending = ending_of(finish_reason)
    if ending is Ending.FINISHED and (calls or request.functions):  # to call nothing is a choice too
        unusable = ""
    elif ending is Ending.LENGTH and calls:
        text, unusable = "", "The model's answer was cut off within a call to a tool."
    answer = partial(Completion, text, ending is not Ending.FINISHED, calls=tuple(calls), unusable=unusable)
    if type(read) is int and type(written) is int and 0 < read < MOST_TOKENS and 0 <= written < MOST_TOKENS:
        parts = Cached(*(part if type(part) is int and part > 0 else 0 for part in cached))
        return answer(read, written, cached=parts if parts.read + parts.stored <= read else UNCACHED)
    # Reasoning can use up the cap and leave no text to count.
    said = thinking + raw.strip() + "".join(call.name + call.arguments for call in calls)
    spent = min(request.max_tokens, _estimate(said)) if ending is Ending.FINISHED else request.max_tokens
    return answer(sum(map(_estimate, request.texts)), spent, estimated=True)


def _estimate(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)
