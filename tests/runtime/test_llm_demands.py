"""Stand-ins that refuse what the real servers refuse, in their words."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from runtime.llm import demands, schemas
from runtime.llm.base import Message, NoTools, Refused, Request
from runtime.llm.choice import build_model
from society.tools.tool import Tool
from tests.runtime.test_llm_providers import SCHEMA, TEXT, WHERE, error, providers, reply  # noqa: F401

TEXTS, NUMBERS = {"type": "string"}, {"type": "integer"}
BY_ID = {"properties": {"kind": {"const": "id"}, "id": NUMBERS}, "required": ["kind", "id"]}
BY_NAME = {"properties": {"kind": {"const": "name"}, "name": TEXTS}, "required": ["kind", "name"]}


@pytest.fixture
def ask(providers, monkeypatch):  # noqa: F811
    """Gives the bodies that were sent for one call."""
    monkeypatch.setattr(demands, "_known", {})

    def ask(name, stand_in, schema=None, prompt="Proofs?"):
        server = providers.server
        server.requests.clear()
        server.routes[WHERE.get(name, WHERE["openai"])[2]] = lambda request: stand_in(request.json)
        functions = (Tool("mcp.find", "Find.", schema, str).function,) if schema else ()
        model = build_model(f"{name}:tiny", base_url=f"{server.url}/v1")
        [answer] = model.complete([Request((Message("user", prompt),), 200, functions=functions)])
        assert answer.text == TEXT
        return [request.json for request in server.requests]

    return ask


def refusal(message):
    return 400, {}, error(message, type="invalid_request_error")


def newest_openai(body):
    if "max_tokens" in body:
        return refusal(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
    if body.get("tools") and body.get("reasoning_effort") != "none":
        return refusal(
            "Function tools with reasoning_effort are not supported for tiny in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
    return reply("openai")


@pytest.mark.parametrize(("name", "tries"), [("openai", 2), ("compatible", 3)])
def test_the_newest_openai_models_get_what_they_demand_and_it_is_remembered(ask, name, tries):
    assert len(ask(name, newest_openai, SCHEMA)) == tries
    assert len(ask(name, newest_openai, SCHEMA)) == 1
    [draft] = ask(name, newest_openai)
    assert draft["max_completion_tokens"] == 200 and "reasoning_effort" not in draft


def test_a_model_that_must_reason_has_no_tools_and_still_writes(ask):
    def must_reason(body):
        if "reasoning_effort" in body:
            return refusal("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
        return newest_openai(body)

    with pytest.raises(NoTools):
        ask("openai", must_reason, SCHEMA)
    assert len(ask("openai", must_reason)) == 1


@pytest.mark.parametrize("name", ["anthropic", "openai"])
@pytest.mark.parametrize("keyword", ["oneOf", "anyOf", "allOf"])
def test_no_choice_of_schemas_reaches_the_top_level(ask, name, keyword):
    def strict(body):
        [tool] = body["tools"]
        schema = tool.get("input_schema") or tool["function"]["parameters"]
        if {"oneOf", "anyOf", "allOf"} & set(schema) or schema.get("type") != "object":
            return refusal("input_schema does not support oneOf, allOf, or anyOf at the top level")
        return reply(name) if set(schema["properties"]) == {"kind", "id", "name"} else refusal("Lost.")

    assert len(ask(name, strict, {keyword: [BY_ID, {"$ref": "#/$defs/N"}], "$defs": {"N": BY_NAME}})) == 1


def test_the_model_is_still_told_of_the_choice():
    assert schemas.as_one_object({"oneOf": [BY_ID, BY_NAME]}) == {
        "type": "object",
        "properties": {"kind": {"anyOf": [{"const": "id"}, {"const": "name"}]}, "id": NUMBERS, "name": TEXTS},
        "required": ["kind"],
        "description": "Give kind and id; or kind and name.",
    }


def test_references_that_circle_multiply_or_lead_nowhere_stay_references():
    tree = {"properties": {"child": {"$ref": "#/$defs/0"}, "lost": {"$ref": "#/none"}}}
    plain = schemas.as_one_object({"$ref": "#/$defs/0", "$defs": {"0": tree}})
    assert plain == {"type": "object", **tree, "$defs": {"0": tree}}
    doubling = {
        str(n): {"properties": {key: {"$ref": f"#/$defs/{n + 1}"} for key in "abcd"}} for n in range(50)
    }
    plain = schemas.as_one_object({"$ref": "#/$defs/0", "$defs": doubling})
    assert len(json.dumps(plain)) < 2 * schemas.MOST_INLINED


NAMES = st.sampled_from("abc")
OBJECTS = st.recursive(
    st.fixed_dictionaries({"required": st.lists(NAMES, unique=True)}).map(
        lambda schema: schema | {"properties": dict.fromkeys(schema["required"], NUMBERS)}
    ),
    lambda inner: st.dictionaries(st.sampled_from(["oneOf", "anyOf", "allOf"]), st.lists(inner, min_size=1)),
    max_leaves=4,
)


@given(OBJECTS, st.dictionaries(NAMES, st.integers()))
def test_arguments_that_a_tool_takes_fit_what_the_model_is_shown(schema, arguments):
    plain = schemas.as_one_object(schema)
    assert not {"oneOf", "anyOf", "allOf"} & set(plain)
    assert Draft202012Validator(plain).is_valid(arguments) >= Draft202012Validator(schema).is_valid(arguments)


def test_ollama_is_sent_every_type(ask):
    optional, place = (
        {"anyOf": [NUMBERS, {"type": "null"}]},
        {"type": "object", "properties": {"city": TEXTS}},
    )
    schema = {"properties": {"limit": optional, "place": {"$ref": "#/$defs/P"}}, "$defs": {"P": place}}
    [sent] = ask("ollama", lambda body: reply("ollama"), schema)
    assert sent["tools"][0]["function"]["parameters"]["properties"] == {"limit": optional, "place": place}


def ollama(setting, *, most=131_072, bytes_per_token=4):
    def answer(body):
        context = min(body["options"].get("num_ctx", setting), most)
        if len(body["messages"][0]["content"]) // bytes_per_token <= context:
            return reply("ollama")
        if body.get("truncate", True):
            return reply("ollama") | {"message": {"role": "assistant", "content": "What was the question?"}}
        return 400, {}, {"error": "the input length exceeds the context length"}

    return answer


@pytest.mark.parametrize(
    ("server", "size", "asked"),
    [
        (ollama(4096), 8000, [None]),
        (ollama(32_768), 80_000, [None]),
        (ollama(4096), 20_000, [None, 8192]),
        (ollama(4096), 80_000, [None, 32_768]),
        (ollama(4096, bytes_per_token=2), 20_000, [None, 8192, 16_384]),
    ],
)
def test_ollama_keeps_its_owners_context_unless_a_prompt_needs_more(ask, server, size, asked):
    assert [body["options"].get("num_ctx") for body in ask("ollama", server, prompt="a" * size)] == asked
    assert [body["options"].get("num_ctx") for body in ask("ollama", server)] == asked[-1:]


def test_a_prompt_too_long_for_the_model_itself_is_refused(ask):
    with pytest.raises(Refused, match="context length"):
        ask("ollama", ollama(4096, most=4096), prompt="a" * 20_000)
    assert "num_ctx" not in ask("ollama", ollama(4096))[0]["options"]
