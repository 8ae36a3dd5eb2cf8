"""What a server demands of a request beyond the usual, learnt from its refusals.

A model's name does not tell: a proxy may call it anything, and Ollama's context is its owner's setting.
Such a refusal costs nothing, so the amended request is part of the same call.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from runtime.http import Reply
from runtime.llm.base import NoTools, Refused
from runtime.llm.served import BYTES_PER_TOKEN, ServedModel

SMALLEST_RAISED_CONTEXT = 8192
"""Twice Ollama's least default. It doubles from there, since each new size loads the model again."""

Body = dict[str, Any]


@dataclass(frozen=True)
class _Demands:
    max_completion_tokens: bool = False
    tools_without_reasoning: bool = False
    context: int = 0
    no_odds: bool = False

    def met_in(self, body: Body) -> Body:
        body = dict(body)
        if self.max_completion_tokens and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if self.tools_without_reasoning and body.get("tools"):
            body["reasoning_effort"] = "none"
        if self.no_odds:
            body = {name: value for name, value in body.items() if not name.endswith("logprobs")}
        if self.context:
            body["options"] = body["options"] | {"num_ctx": self.context}
        return body

    def after(self, refusal: str, body: Body) -> "_Demands":
        if re.search(r"max_tokens\W* is not supported|max_completion_tokens", refusal):
            return replace(self, max_completion_tokens=True)
        if "logprobs" in body and "logprobs" in refusal.lower():
            return replace(self, no_odds=True)
        if "reasoning_effort" in refusal and body.get("tools"):
            if self.tools_without_reasoning:
                raise NoTools("The model cannot call tools while it reasons, and cannot stop reasoning.")
            return replace(self, tools_without_reasoning=True)
        if "options" in body and re.search("context (length|size|window)", refusal):
            size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
            answer = body["options"]["num_predict"]
            if self.context < size + answer:  # past a token for each byte, it is the model that has no more
                likely = 1 << (size // BYTES_PER_TOKEN + answer).bit_length()
                return replace(self, context=max(likely, 2 * self.context, SMALLEST_RAISED_CONTEXT))
        return self


_known: dict[tuple[str, str], _Demands] = {}


def post(server: ServedModel, url: str, headers: Mapping[str, str], body: Body) -> Reply:
    """`server.post`, amended until it is taken. Only what worked is remembered."""
    demands = _known.get((url, server.model), _Demands())
    while True:
        try:
            reply = server.post(url, headers, demands.met_in(body))
        except Refused as refusal:
            if refusal.billed or (more := demands.after(str(refusal), body)) == demands:
                raise
            demands = more
        else:
            _known[url, server.model] = demands
            return reply
