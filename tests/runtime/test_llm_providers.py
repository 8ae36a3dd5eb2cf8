"""Each provider through its real library, against a stand-in on loopback that speaks its protocol."""

import json
import logging
import re
import threading
import traceback
from dataclasses import dataclass, replace

import pytest

from runtime.llm import prices, served
from runtime.llm.base import Cached, Completion, Function, FunctionCall, Message, ModelError, Refused, Request
from runtime.llm.choice import build_model
from runtime.llm.providers import HOSTED, provider_with_key
from tests.loopback import serve
from tests.scripted_model import chat_completion

KEY = "key-7f3a9c-never-shown"
TURNS = [("system", "Be brief."), ("user", "Tides?"), ("assistant", "They turn."), ("user", "Proofs?")]
REQUEST = Request(tuple(Message(*turn) for turn in TURNS), 200)
MESSAGES = [{"role": role, "content": content} for role, content in TURNS]
TEXT = "Proofs age well."
WHERE = {
    "openai": ("OPENAI_BASE_URL", "/v1", "/v1/chat/completions"),
    "openrouter": ("OPENROUTER_BASE_URL", "/api/v1", "/api/v1/chat/completions"),
    "anthropic": ("ANTHROPIC_BASE_URL", "", "/v1/messages"),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "", "/v1/models/tiny:generateContent"),
    "ollama": ("OLLAMA_HOST", "", "/api/chat"),
}
each_provider = pytest.mark.parametrize("name", WHERE)


def reply(name, *, cut_off=False, usage=True):
    if name == "anthropic":
        body = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": TEXT}]}
        body["stop_reason"] = "max_tokens" if cut_off else "end_turn"
        counts = {"usage": {"input_tokens": 31, "output_tokens": 7}}
    elif name == "gemini":
        parts = [{"text": "Let me weigh this.", "thought": True}, {"text": TEXT}]
        ending = "MAX_TOKENS" if cut_off else "STOP"
        body = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending}]}
        counts = {
            "usageMetadata": {"promptTokenCount": 31, "candidatesTokenCount": 4, "thoughtsTokenCount": 3}
        }
    elif name == "ollama":
        body = {"message": {"role": "assistant", "content": TEXT}, "done": True}
        body["done_reason"] = "length" if cut_off else "stop"
        counts = {"prompt_eval_count": 31, "eval_count": 7}
    else:
        body = chat_completion(TEXT, finish_reason="length" if cut_off else "stop")
        counts = {"usage": {"prompt_tokens": 31, "completion_tokens": 7, "total_tokens": 38}}
    return body | counts if usage else body


def error(message="", **fields):
    return {"error": {"message": message, **fields}}


HALF_AN_ANSWER = {"message": {"content": "Proofs"}, **error("Provider disconnected", code=502)}
DATA_POLICY = "No endpoints found matching your data policy (Paid model training)."


@dataclass
class Providers:
    server: object

    def ask(self, name, answer=None):
        self.server.routes[WHERE[name][2]] = answer or reply(name)
        return build_model(f"{name}:tiny").complete([REQUEST])[0]

    def fault(self, name, answer):
        with pytest.raises(ModelError) as raised:
            self.ask(name, answer)
        assert KEY not in "".join(traceback.format_exception(raised.value))
        assert len(self.server.requests) == 1, "a library must not retry by itself"
        return raised.value

    def sent(self, name):
        self.ask(name)
        return self.server.requests[-1]


@pytest.fixture
def providers(monkeypatch, caplog):
    """Every provider's address is the stand-in's. A key in the log, at any level, fails the test."""
    caplog.set_level(logging.DEBUG)
    with serve() as server:
        for name, (variable, base, _) in WHERE.items():
            monkeypatch.setenv(variable, server.url + base)
            monkeypatch.setenv(f"{name.upper()}_API_KEY", KEY)
        yield Providers(server)
    assert not [record for record in caplog.get_records("call") if KEY in record.getMessage()]


@pytest.mark.parametrize(("name", "cap"), [("openai", "max_completion_tokens"), ("openrouter", "max_tokens")])
def test_the_request_to_openai_and_openrouter(providers, monkeypatch, name, cap):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    sent = providers.sent(name)
    assert sent.json == {"model": "tiny", "messages": MESSAGES, cap: 200}
    assert sent.headers["authorization"] == f"Bearer {KEY}"
    assert ("openai-organization" in sent.headers) == (name == "openai")


def test_the_request_to_anthropic(providers, monkeypatch):
    sent = providers.sent("anthropic")
    assert sent.json == {"model": "tiny", "system": "Be brief.", "messages": MESSAGES[1:], "max_tokens": 200}
    assert sent.headers["authorization"] == f"Bearer {KEY}" and sent.headers["anthropic-version"]
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    assert providers.sent("anthropic").headers["anthropic-workspace-id"] == "wrkspc_1"


def test_the_request_to_gemini(providers):
    sent = providers.sent("gemini")
    turns = [(turn["role"], turn["parts"][0]["text"]) for turn in sent.json["contents"]]
    assert turns == [("user", "Tides?"), ("model", "They turn."), ("user", "Proofs?")]
    assert sent.json["systemInstruction"]["parts"] == [{"text": "Be brief."}]
    assert sent.json["generationConfig"] == {"maxOutputTokens": 200}
    assert (sent.headers["x-goog-api-key"], sent.query) == (KEY, {})


def test_the_request_to_ollama_whose_address_needs_no_scheme_and_no_key(providers, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", providers.server.url.removeprefix("http://"))
    monkeypatch.delenv("OLLAMA_API_KEY")
    sent = providers.sent("ollama")
    assert (sent.json["messages"], sent.json["think"], sent.json["stream"]) == (MESSAGES, False, False)
    assert sent.json["options"] == {"num_predict": 200}
    assert "authorization" not in sent.headers


@each_provider
@pytest.mark.parametrize("cut_off", [False, True])
def test_text_ending_and_usage_are_read(providers, name, cut_off):
    assert providers.ask(name, reply(name, cut_off=cut_off)) == Completion(TEXT, cut_off, 31, 7)


@each_provider
def test_missing_usage_is_estimated_and_marked(providers, name):
    answer = providers.ask(name, reply(name, usage=False))
    assert answer.text == TEXT and answer.estimated and answer.prompt_tokens and answer.completion_tokens


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("openai", {"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]}),
        ("openai", chat_completion(None, finish_reason="content_filter")),
        ("openai", chat_completion(None, finish_reason="length")),
        ("anthropic", reply("anthropic") | {"stop_reason": "refusal"}),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}),
        ("gemini", {"candidates": [{"finishReason": "SAFETY"}]}),
        ("gemini", {"candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}]}),
        ("ollama", {"message": {"role": "assistant", "thinking": "Hm."}, "done_reason": "length"}),
    ],
)
def test_a_refusal_or_nothing_but_reasoning_gives_no_text(providers, name, body):
    answer = providers.ask(name, body)
    assert answer.text == "" and answer.unusable


@pytest.mark.parametrize(
    ("name", "word", "why"),
    [
        ("openai", "content_filter", "declined"),
        ("anthropic", "refusal", "declined"),
        ("anthropic", "pause_turn", "broke"),
        ("gemini", "SAFETY", "declined"),
        ("gemini", "RECITATION", "declined"),
        ("gemini", "MALFORMED_FUNCTION_CALL", "broke"),
        ("ollama", "unload", "broke"),
    ],
)
def test_half_an_answer_that_was_stopped_is_no_text_but_is_paid_for(providers, name, word, why):
    body = re.sub('"(stop|STOP|end_turn)"', f'"{word}"', json.dumps(reply(name)))
    answer = providers.ask(name, json.loads(body))
    assert (answer.text, answer.completion_tokens) == ("", 7)
    assert why in answer.unusable and word in answer.unusable


@each_provider
def test_every_providers_answer_is_unwrapped(providers, name):
    body = json.dumps(reply(name)).replace(TEXT, f"[THINK]Plan it.[/THINK]{TEXT}")
    assert providers.ask(name, json.loads(body)).text == TEXT


@each_provider
def test_a_rejected_key_is_named_by_its_variable(providers, name):
    fault = providers.fault(name, (401, {}, error(f"Incorrect API key provided: {KEY}")))
    assert f"{name.upper()}_API_KEY" in str(fault) and not (fault.retry or fault.billed)


@each_provider
def test_throttling_says_how_long_to_wait(providers, name):
    fault = providers.fault(name, (429, {"Retry-After": "7"}, error(code="rate_limit_exceeded")))
    assert (fault.retry, fault.retry_after, fault.billed) == (True, 7, False)


def test_a_402_that_says_when_to_come_back_is_throttling(providers):
    fault = providers.fault("openrouter", (402, {"Retry-After": "120"}, error(code=402)))
    assert (fault.retry, fault.retry_after) == (True, 120)


def test_gemini_says_how_long_to_wait_in_the_body(providers):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"}]
    body = error("You exceeded your current quota.", status="RESOURCE_EXHAUSTED", details=details)
    assert providers.fault("gemini", (429, {}, body)).retry_after == 42


@pytest.mark.parametrize(
    ("name", "status", "body", "cause", "retry"),
    [
        ("openai", 429, error(type="insufficient_quota"), "out of credit", False),
        ("openai", 429, error(code="credit_balance_exhausted"), "out of credit", False),
        ("openai", 404, error(code="model_not_found"), "no model named tiny", False),
        ("openrouter", 402, error(code=402), "out of credit", False),
        ("openrouter", 200, error(f"Lost {KEY}", code=502), "failed (502): Lost [key]", True),
        ("openrouter", 402, error(metadata={"reason": "in_flight_budget_exhausted"}), "how often", True),
        ("openrouter", 200, {"choices": [HALF_AN_ANSWER]}, "failed (502): Provider disconnected", True),
        ("openrouter", 404, error(DATA_POLICY, code=404), "privacy and provider settings", False),
        ("openrouter", 404, error("No endpoints found for tiny.", code=404), "another model", False),
        ("openrouter", 404, error("Not Found", code=404), "OPENROUTER_BASE_URL", False),
        ("anthropic", 400, error("Your credit balance is too low."), "out of credit", False),
        ("anthropic", 400, error("Send anthropic-workspace-id."), "ANTHROPIC_WORKSPACE_ID", False),
        ("anthropic", 404, error("model: tiny", type="not_found_error"), "no model named tiny", False),
        ("anthropic", 529, error("Overloaded", type="overloaded_error"), "Overloaded", True),
        ("gemini", 400, [error("API key not valid.", code=400)], "GEMINI_API_KEY", False),
        ("gemini", 429, error("Your prepayment credits are depleted."), "out of credit", False),
        ("ollama", 404, {"error": "model 'tiny' not found"}, "ollama pull tiny", False),
    ],
)
def test_a_providers_own_errors_are_explained(providers, name, status, body, cause, retry):
    fault = providers.fault(name, (status, {}, body))
    assert cause in str(fault) and fault.retry is retry and not isinstance(fault, Refused)


def test_moderation_refuses_one_request_and_not_the_model(providers):
    assert isinstance(providers.fault("openrouter", (403, {}, error("Flagged", code=403))), Refused)


@each_provider
@pytest.mark.parametrize("body", [b"<html>Welcome</html>", {"hello": 1}])
def test_another_kind_of_server_is_told_apart(providers, name, body):
    assert WHERE[name][0] in str(providers.fault(name, body))


@each_provider
def test_a_time_out_is_worth_retrying_and_may_have_been_billed(providers, monkeypatch, name):
    monkeypatch.setattr(served, "TIMEOUT_SECONDS", 0.2)
    released = threading.Event()
    with pytest.raises(ModelError, match="did not answer") as raised:
        providers.ask(name, lambda request: released.wait(30) and b"")
    released.set()
    assert raised.value.retry and raised.value.billed


@pytest.mark.parametrize("name", HOSTED)
def test_a_key_alone_chooses_a_model_with_a_known_price(providers, monkeypatch, name):
    variable = f"{name.upper()}_API_KEY"
    assert provider_with_key({variable: KEY, "GOOGLE_API_KEY": KEY}) == name
    model = build_model(name)
    assert 0 < prices.tariff(model, None)(10**5, 10**5) < prices.DOLLAR
    assert prices.tariff(build_model(f"{name}:unheard-of"), None) is None
    assert KEY not in repr(model)
    monkeypatch.delenv(variable)
    with pytest.raises(ModelError, match=f"set {variable}"):
        build_model(name)


SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
SEARCH = {"name": "search-posts", "description": "Search."}
FUNCTIONS = [{"type": "function", "function": {**SEARCH, "parameters": SCHEMA}}]


def reply_with_a_call(name, arguments):
    body = reply(name)
    if name == "anthropic":
        body["content"].append({"type": "tool_use", "id": "a", "name": "search-posts", "input": arguments})
        body["stop_reason"] = "tool_use"
    elif name == "gemini":
        call = {"functionCall": {"name": "search-posts", "args": arguments}, "thoughtSignature": "c2ln"}
        body["candidates"][0]["content"]["parts"].append(call)
    elif name == "ollama":
        body["message"]["tool_calls"] = [{"function": {"name": "search-posts", "arguments": arguments}}]
    else:
        function = {"name": "search-posts", "arguments": json.dumps(arguments)}
        body["choices"][0]["message"]["tool_calls"] = [{"id": "a", "type": "function", "function": function}]
        body["choices"][0]["finish_reason"] = "tool_calls"
    return body


@each_provider
def test_tools_are_offered_and_called_in_each_providers_own_way(providers, name):
    providers.server.routes[WHERE[name][2]] = reply_with_a_call(name, {"query": "tides"})
    request = Request(REQUEST.messages, 200, functions=(Function(**SEARCH, parameters=SCHEMA),))
    [answer] = build_model(f"{name}:tiny").complete([request])
    assert (answer.calls, answer.cut_off) == ((FunctionCall("search-posts", '{"query": "tides"}'),), False)
    assert providers.server.requests[0].json["tools"] == {
        "anthropic": [{**SEARCH, "input_schema": SCHEMA}],
        "gemini": [{"functionDeclarations": [{**SEARCH, "parameters_json_schema": SCHEMA}]}],
    }.get(name, FUNCTIONS)


@pytest.mark.parametrize(
    ("name", "usage", "cached"),
    [
        ("openai", {"prompt_tokens_details": {"cached_tokens": 20}}, Cached(20)),
        ("openai", {"prompt_tokens_details": {"cached_tokens": 32}}, Cached()),
        (
            "openrouter",
            {"prompt_tokens_details": {"cached_tokens": 5, "cache_write_tokens": 9}},
            Cached(5, 9),
        ),
        ("gemini", {"cachedContentTokenCount": 20}, Cached(20)),
        (
            "anthropic",
            {"input_tokens": 6, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 5},
            Cached(20, 5),
        ),
    ],
)
def test_cached_tokens_are_counted_as_part_of_the_prompt(providers, name, usage, cached):
    body = reply(name)
    body["usageMetadata" if name == "gemini" else "usage"] |= usage
    answer = providers.ask(name, body)
    assert (answer.prompt_tokens, answer.cached) == (31, cached)


@pytest.mark.parametrize(("name", "model"), [("anthropic", "tiny"), ("openrouter", "anthropic/tiny")])
def test_anthropic_is_told_where_the_fixed_part_ends(providers, name, model):
    providers.server.routes[WHERE[name][2]] = reply(name)
    build_model(f"{name}:{model}").complete([replace(REQUEST, fixed=3)])
    *_, fixed, last = providers.server.requests[-1].json["messages"]
    assert fixed["content"] == [
        {"type": "text", "text": "They turn.", "cache_control": {"type": "ephemeral"}}
    ]
    assert last == MESSAGES[-1]


def test_cached_tokens_have_the_providers_own_prices(providers):
    tariff = prices.tariff(build_model("anthropic:claude-haiku-4-5"), None)
    whole = tariff(1000, 0)
    assert (tariff(1000, 0, Cached(read=1000)), tariff(1000, 0, Cached(stored=1000))) == (
        whole / 10,
        whole * 1.25,
    )
