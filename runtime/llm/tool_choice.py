"""Tool calls from an embedded model, as JSON held to a schema: few chat templates can carry them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from runtime.llm.base import Completion, Function, FunctionCall, Message, Request

NONE = "DONE"
MAX_TOKENS = 300


def put(request: Request) -> Request:
    *earlier, last = request.messages
    tools = "\n".join(each.as_text for each in request.functions)
    question = (
        f'Which tool do you call next? Answer {{"tool": its name, "arguments": {{…}}}}, '
        f'or {{"tool": "{NONE}", "arguments": {{}}}} if the calls so far are enough.'
    )
    asked = Message(last.role, f"The tools:\n{tools}\n\n{last.content}\n\n{question}")
    return replace(request, messages=(*earlier, asked), max_tokens=MAX_TOKENS, functions=())


def answer_format(functions: Sequence[Function]) -> dict[str, Any]:
    names = [*(each.name for each in functions), NONE]
    fields = {"tool": {"enum": names}, "arguments": {"type": "object"}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return {"type": "json_schema", "json_schema": {"schema": schema}}


def read(answer: Completion) -> Completion:
    with suppress(ValueError, KeyError):  # it was cut off
        if (chosen := json.loads(answer.text))["tool"] != NONE:
            return replace(answer, text="", calls=(FunctionCall.of(chosen["tool"], chosen["arguments"]),))
    return answer
