"""Errors in the forms that services send them."""

import json

import pytest

from runtime.http import Reply
from runtime.llm.faults import NoSystemRole, fault_in
from runtime.llm.providers import Server

KEY = "9fQx-Lm2p-Zr7t-Vb4n"
SERVER = Server("compatible", "tiny", "http://127.0.0.1:1", "WUNDERLAND_LLM_BASE_URL", KEY, "THE_KEY")


def fault(status, error):
    """A string is the error's message, and anything else the whole body."""
    body = {"error": {"message": error}} if isinstance(error, str) else error
    return fault_in(Reply(status, {}, json.dumps(body).encode(), SERVER.url), SERVER)


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (429, "Insufficient balance"),
        (429, {"error": {"code": "1113", "message": "Insufficient balance or no resource package."}}),
        (429, "余额不足或无可用资源包,请充值。"),
        (429, {"error": {"type": "exceeded_current_quota_error", "message": "Your account is suspended"}}),
        (429, {"error": {"code": "billing_not_active"}}),
        (429, {"error": "Your team has either used all available credits or reached its spending limit."}),
        (403, {"code": 30011, "message": "Your paid balance is insufficient."}),
        (400, {"error": {"code": "Arrearage", "message": "Access denied"}}),
        (403, {"code": "AllocationQuota.FreeTierOnly"}),
        (200, {"base_resp": {"status_code": 1008, "status_msg": "insufficient balance"}}),
    ],
)
def test_an_empty_account_is_not_taken_for_throttling(status, error):
    found = fault(status, error)
    assert "out of credit" in str(found) and "add credit" in str(found) and not found.retry


@pytest.mark.parametrize(
    "sentence",
    [
        "You exceeded your current quota, please check your plan and billing details",
        "Rate limit exceeded: add 10 credits to unlock 1000 free requests per day",
        "Your plan ran out on Tuesday",
    ],
)
def test_any_other_429_is_throttling_in_the_servers_own_words(sentence):
    found = fault(429, sentence)
    assert found.retry and sentence in str(found)


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (200, {"error": "Unexpected endpoint or method. (POST /chat/completions)"}),
        (400, {"error": {"code": "unknown_url", "message": "Unknown request URL: POST /chat/completions"}}),
        (404, {"detail": "Not Found"}),
        (405, {"detail": "Method Not Allowed"}),
    ],
)
def test_a_wrong_address_names_its_setting(status, error):
    found = fault(status, error)
    assert "WUNDERLAND_LLM_BASE_URL, which usually ends in /v1" in str(found) and not found.retry


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (400, {"object": "error", "message": "System role not supported", "code": 400}),
        (422, {"error": "Template error: syntax error: System role not supported"}),
        (400, {"detail": "Conversation roles must alternate user/assistant/user/assistant/..."}),
        (500, "Only user and assistant roles are supported!"),
        (500, "Only user, assistant and tool roles are supported, got system."),
        (400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        (400, [{"error": {"message": "Developer instruction is not enabled for models/gemma-3-27b-it"}}]),
        (400, {"message": "This model doesn't support system messages."}),
        (400, {"message": "Value 'system' at 'messages.1.member.role' failed to satisfy constraint"}),
    ],
)
def test_a_refused_system_role_is_known(status, error):
    assert isinstance(fault(status, error), NoSystemRole)


@pytest.mark.parametrize("status", [400, 429, 500])
@pytest.mark.parametrize(
    "secret",
    [KEY, f"{KEY[:9]}...{KEY[-4:]}", f"****{KEY[-4:]}", "<ak-f8tyo15z>", "sk-other", "a1b2c3d4e5" * 3],
)
def test_no_key_or_part_of_one_is_passed_on(status, secret):
    said = str(fault(status, f"Account {secret} may not call gpt-4.1-mini-2025-04-14"))
    assert secret.strip("<>*.") not in said and "may not call gpt-4.1-mini-2025-04-14" in said
