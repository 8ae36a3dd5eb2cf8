"""Any server that answers `POST <base>/chat/completions` as OpenAI's does."""

import math
from dataclasses import asdict, replace
from typing import Any

from runtime.llm import demands
from runtime.llm.base import Completion, FunctionCall, Request
from runtime.llm.faults import body_of
from runtime.llm.served import ServedModel, counted

ODDS = {"logprobs": True, "top_logprobs": 20}


def ask(server: ServedModel, request: Request) -> Completion:
    reply = demands.post(
        server,
        f"{server.url}/chat/completions",
        {"Authorization": f"Bearer {server.key}"} if server.key else {},
        {"model": server.model, **body_for(request)},
    )
    return server.required(completion_in(body_of(reply), request))


def body_for(request: Request) -> dict[str, Any]:
    return {
        "messages": [asdict(message) for message in request.messages],
        "max_tokens": request.max_tokens,
        **({"tools": tools_of(request)} if request.functions else {}),
        **(ODDS if request.odds else {}),
    }


def tools_of(request: Request) -> list[Any]:
    return [{"type": "function", "function": asdict(each)} for each in request.functions]


def completion_in(body: dict[str, Any], request: Request) -> Completion | None:
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            text = _text(message.get("content"))
            thinking = _text(message.get("reasoning") or message.get("reasoning_content"))
            ending = "refusal" if message.get("refusal") else choice.get("finish_reason")
            usage, calls = _usage(body.get("usage")), _calls(message.get("tool_calls"))
            cached = _cached(body.get("usage"))
            answer = counted(request, text, ending, *usage, thinking=thinking, calls=calls, cached=cached)
            return replace(answer, odds=_odds(choice.get("logprobs"))) if request.odds else answer
    return None


def _odds(logprobs: object) -> tuple[tuple[str, float], ...]:
    odds = []
    match logprobs:
        case {"content": [{"top_logprobs": list(likeliest)}, *_]}:
            for each in likeliest:
                match each:
                    case {"token": str(token), "logprob": int() | float() as log} if -700 < log <= 0:
                        odds.append((token, math.exp(log)))
    return tuple(odds)


def _calls(listed: object) -> list[FunctionCall]:
    calls = []
    for each in listed if isinstance(listed, list) else ():
        match each:
            case {"function": {"name": name, **rest}}:
                calls.append(FunctionCall.of(name, rest.get("arguments")))
    return calls


def _usage(usage: object) -> tuple[int | None, int | None]:
    match usage:
        case {"prompt_tokens": int(read), "completion_tokens": int(written), "total_tokens": int(total)}:
            return read, max(written, total - read)  # some servers count thinking only in the total
        case {"prompt_tokens": int(read), "completion_tokens": int(written)}:
            return read, written
    return None, None


def _cached(usage: object) -> tuple[object, object]:
    match usage:
        case {"prompt_tokens_details": dict(details)}:
            return details.get("cached_tokens"), details.get("cache_write_tokens")
    return 0, 0


def _text(content: object) -> str:
    """Content is a string, null, or a list of parts."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        return "".join(str(part.get("text") or "") for part in parts)
    return content if isinstance(content, str) else ""
