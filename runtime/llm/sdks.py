"""Asking each provider through its SDK.

An SDK is imported when first used, for its memory. It sends through `ServedModel.post`, which gives it the
limits of `runtime.http` and reads its errors. None retries: every paid attempt must be in the ledger. No
request sets a temperature, which reasoning models refuse.
"""

import json
import os
from dataclasses import asdict
from typing import Any

from runtime.llm import demands
from runtime.llm.base import Completion, FunctionCall, Request
from runtime.llm.compatible import ODDS, completion_in, tools_of
from runtime.llm.served import ServedModel, counted

_OF_THE_CONNECTION = {"host", "connection", "content-length", "accept-encoding"}


def ask_openai(server: ServedModel, request: Request) -> Completion:
    """Also for OpenRouter, which speaks the same protocol."""
    from openai import OpenAI, omit

    own = server.provider == "openai"
    # The SDK adds these from the environment, and they are no business of another company's.
    headers: Any = {} if own else {"OpenAI-Organization": omit, "OpenAI-Project": omit}
    client = OpenAI(api_key=server.key, base_url=server.url, max_retries=0, http_client=_client(server))
    answer = client.chat.completions.create(
        model=server.model,
        messages=_marked(request) if server.model.startswith("anthropic/") else _messages(request),
        max_completion_tokens=request.max_tokens if own else omit,
        max_tokens=omit if own else request.max_tokens,
        tools=tools_of(request) or omit,
        extra_headers=headers,
        extra_body=ODDS if request.odds else None,
    )
    return server.required(completion_in(answer.to_dict(warnings=False), request))


def ask_anthropic(server: ServedModel, request: Request) -> Completion:
    from anthropic import Anthropic, omit

    workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID")
    client = Anthropic(api_key=server.key, base_url=server.url, max_retries=0, http_client=_client(server))
    tools: list[Any] = [
        {"name": each.name, "description": each.description, "input_schema": each.parameters}
        for each in request.functions
    ]
    messages = _marked(request)
    answer = client.messages.create(
        model=server.model,
        system=messages.pop(0)["content"] if messages[0]["role"] == "system" else omit,
        messages=messages,
        max_tokens=request.max_tokens,
        tools=tools or omit,
        extra_headers={"anthropic-workspace-id": workspace} if workspace else None,
    )
    text = "".join(block.text for block in answer.content if block.type == "text")
    fresh, *cached = (
        getattr(answer.usage, f"{part}input_tokens", None) or 0
        for part in ("", "cache_read_", "cache_creation_")
    )
    return counted(
        request,
        text,
        answer.stop_reason,
        fresh + sum(cached),  # Anthropic counts the three apart
        getattr(answer.usage, "output_tokens", None),
        calls=[FunctionCall.of(each.name, each.input) for each in answer.content if each.type == "tool_use"],
        cached=(cached[0], cached[1]),
    )


def ask_gemini(server: ServedModel, request: Request) -> Completion:
    from google.genai import Client, types

    options = types.HttpOptions(base_url=server.url, httpx_client=_client(server))
    turns: Any = [
        {"role": "model" if each.role == "assistant" else "user", "parts": [{"text": each.content}]}
        for each in request.messages
        if each.role != "system"
    ]
    declared = [
        types.FunctionDeclaration(
            name=each.name, description=each.description, parameters_json_schema=each.parameters
        )
        for each in request.functions
    ]
    config = types.GenerateContentConfig(
        system_instruction=_system(request) or None,
        max_output_tokens=request.max_tokens,
        tools=[types.Tool(function_declarations=declared)] if declared else None,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )
    with Client(vertexai=False, api_key=server.key, http_options=options) as client:
        answer = client.models.generate_content(model=server.model, contents=turns, config=config)
    if not answer.candidates and not answer.prompt_feedback:  # a blocked prompt has feedback alone
        raise server.strange_reply()
    reason = answer.candidates[0].finish_reason if answer.candidates else types.FinishReason.SAFETY
    ending = reason.value if reason else None
    usage = answer.usage_metadata or types.GenerateContentResponseUsageMetadata()
    written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    calls = [FunctionCall.of(each.name, each.args) for each in answer.function_calls or ()]
    text = "" if calls else answer.text or ""  # the SDK logs a warning if text is read beside a call
    cached = usage.cached_content_token_count, 0
    return counted(request, text, ending, usage.prompt_token_count, written, calls=calls, cached=cached)


def ask_ollama(server: ServedModel, request: Request) -> Completion:
    import httpx
    from ollama import Client

    # The library would drop most of a tool's schema. Unless told, Ollama silently cuts a long prompt.
    transport = _transport(httpx, server, tools=tools_of(request), truncate=False)
    answer = Client(server.url, transport=transport, trust_env=False).chat(
        server.model, _messages(request), think=False, options={"num_predict": request.max_tokens}
    )
    ending = answer.done_reason
    asked = [each.function for each in answer.message.tool_calls or ()]
    calls = [FunctionCall.of(each.name, dict(each.arguments)) for each in asked]
    text = answer.message.content or ""
    counts = answer.prompt_eval_count, answer.eval_count
    return counted(request, text, ending, *counts, thinking=answer.message.thinking or "", calls=calls)


def _messages(request: Request) -> list[Any]:
    return [asdict(message) for message in request.messages]


def _marked(request: Request) -> list[Any]:
    """Anthropic caches only up to a mark. The others find the common part themselves."""
    messages = _messages(request)
    if request.fixed:
        last = messages[request.fixed - 1]
        last["content"] = [{"type": "text", "text": last["content"], "cache_control": {"type": "ephemeral"}}]
    return messages


def _system(request: Request) -> str:
    return "\n\n".join(each.content for each in request.messages if each.role == "system")


def _client(server: ServedModel) -> Any:
    import httpx2

    return httpx2.Client(transport=_transport(httpx2, server), trust_env=False)


def _transport(library: Any, server: ServedModel, **fields: object) -> Any:
    """`library` is httpx or httpx2, whichever the SDK is built on. `fields` go into the body as they are."""

    class Transport(library.BaseTransport):
        def handle_request(self, request: Any) -> Any:
            headers = {
                name: value for name, value in request.headers.items() if name not in _OF_THE_CONNECTION
            }
            reply = demands.post(server, str(request.url), headers, json.loads(request.read()) | fields)
            return library.Response(200, headers={"content-type": "application/json"}, content=reply.body)

    return Transport()
