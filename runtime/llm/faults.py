"""What a model server's error means, in a sentence that never holds the key."""

import json
import re
from typing import Any

from runtime.http import Reply
from runtime.llm.base import ModelError, NoTools, Refused, Throttled
from runtime.llm.providers import Server

LONGEST_DETAIL = 200
NO_CREDIT = re.compile(
    r"insufficient (?:\w+ )?(?:balance|credit|funds|quota)|credit balance|out of credit|all available credits"
    r"|(?:balance|credits?|funds) (?:is |are )?(?:insufficient|too low|depleted|exhausted)"
    r"|spend(?:ing)? limit|api usage limits|exceeded current quota|billing not active|arrearage"
    r"|freetieronly|余额不足|欠费"
)
"""Throttling also speaks of quotas, billing and credits, so those words alone say nothing."""
NO_SYSTEM_ROLE = re.compile(
    r"system\W? (?:role|message|prompt|instruction)s? (?:is |are )?(?:not |un)(?:support|allow|enabled)"
    r"|(?:not|n't) (?:support|allow|accept) (?:the |a )?\W?system\b|developer instruction is not enabled"
    r"|roles must alternate|only user\W.{0,30}roles are supported|\bsystem\W at \Wmessages"
    r"|(?:invalid|unknown|unsupported|unexpected) (?:message )?role\W+system"
)
"""A chat template without that role may complain only that the turns do not alternate."""
NO_ROUTE = re.compile(r"(?:unexpected|unknown|invalid|no such) (?:endpoint|route|path|request url)")
_SECRET = re.compile(r"\*\*|\b[as]k-\w|(?=[a-z]*\d)[a-z\d]{20}", re.I)
NO_TOOLS_MARKS = ("support tool", "tools param requires", "enable-auto-tool-choice")
"""As OpenRouter (404) and Ollama, llama.cpp (500) and vLLM say it. The model may still write well."""
MAY_HAVE_RUN = (200, 504, 524)
"""A failure after generation began, and a gateway that gave up waiting for it."""


class NoSystemRole(Refused):
    """The model takes no message with the role `system`."""


def body_of(reply: Reply) -> dict[str, Any]:
    """The reply's JSON object, which Gemini may wrap in a list. Empty if there is none."""
    try:
        parsed = json.loads(reply.body)
    except (ValueError, RecursionError):
        return {}
    match parsed:
        case dict(body) | [dict(body), *_]:
            return body
    return {}


def fault_in(reply: Reply, server: Server) -> ModelError | None:
    body = body_of(reply)
    match body:
        case {"choices": [{"error": dict()} as choice, *_]}:  # a provider failed in mid-answer
            body = choice
        case {"base_resp": {"status_code": int(code), "status_msg": message}} if code:  # MiniMax
            body = {"error": message}
    if reply.status < 400 and not body.get("error"):
        return None
    error = body.get("error") or body
    fault = _explain(reply, error if isinstance(error, dict) else {"message": error}, server)
    fault.billed = reply.status in MAY_HAVE_RUN
    return fault


def _explain(reply: Reply, error: dict[str, Any], server: Server) -> ModelError:
    code, message = error.get("code"), _message(error)
    # A failure after generation has begun arrives as 200, with the real status in the body.
    status = reply.status if reply.status >= 400 else code if isinstance(code, int) else 500
    said = f"{error.get('type')} {code} {message}".lower()

    if status == 402 and (reply.retry_after or "in_flight_budget" in str(error.get("metadata"))):
        status, said = 429, ""  # OpenRouter holds back credit for calls that are under way
    if status == 402 or "usage_limit" in said or NO_CREDIT.search(said.replace("_", " ")):
        return ModelError(
            "The model server says that the account is out of credit or over its quota; "
            "add credit or raise the limit with the provider."
        )
    if status == 429:
        return Throttled(
            f"The model server is limiting how often it may be called{_detail(message, server.key)}. "
            "If that lasts, check the account's limits and credit, or lower Drafts per minute.",
            retry=True,
            retry_after=reply.retry_after or _retry_delay(error),
        )
    if NO_SYSTEM_ROLE.search(said):
        return NoSystemRole(f"The model server refused the messages' roles{_detail(message, server.key)}.")
    if any(mark in said for mark in NO_TOOLS_MARKS):
        return NoTools(f"The model cannot call tools{_detail(message, server.key)}.")
    if "anthropic-workspace-id" in said:
        return ModelError("The API key belongs to no workspace; set ANTHROPIC_WORKSPACE_ID.")
    # Servers quote part of a rejected key, so their words are not passed on here.
    if status == 401 or (status < 500 and "api key" in said.replace("_", " ")):
        fault = "rejected the API key in" if server.key else "needs an API key; set"
        return ModelError(f"The model server {fault} {server.key_variable}.")
    if status == 404 and ("no endpoints" in said or "no allowed providers" in said):
        return ModelError(
            f"No provider may serve {server.model}{_detail(message, server.key)}; "
            "change the account's privacy and provider settings, or choose another model."
        )
    if "model_not_found" in said or "not a valid model" in said or (status == 404 and "model" in said):
        remedy = (
            f"; run `ollama pull {server.model}`" if server.provider == "ollama" else "; correct the name"
        )
        return ModelError(f"The model server has no model named {server.model}{remedy}.")
    if status in (404, 405) or NO_ROUTE.search(said):
        hint = (
            "usually ends in /v1"
            if server.provider in ("compatible", "openai", "openrouter")
            else "has no /v1"
        )
        return ModelError(f"No model is served under {server.url_variable}, which {hint}.")
    cause = f"({status}){_detail(message, server.key)}"
    if status == 408 or status >= 500:
        said = f"The model server failed {cause}. If that lasts, read its log or its provider's status page."
        return ModelError(said, retry=True, retry_after=reply.retry_after)
    return Refused(f"The model server refused the request {cause}.")


def _message(error: dict[str, Any]) -> str:
    """FastAPI, on which many servers are built, calls it `detail`."""
    detail = error.get("detail")
    return str(error.get("message") or (detail if isinstance(detail, str) else ""))


def _retry_delay(error: dict[str, Any]) -> int | None:
    """Gemini says in the body how long to wait."""
    found = re.search(r"'retryDelay': '(\d{1,6})", str(error.get("details")))
    return int(found[1]) + 1 if found else None


def _detail(message: str, key: str) -> str:
    """The server's own first sentence, without the key, a part of it, or anything like one."""
    printable = "".join(char for char in message if char.isprintable() or char.isspace())
    hidden = printable.replace(key, "[key]") if key else printable
    parts = [key[:8], key[-8:]] if len(key) > 12 else []

    def shown(word: re.Match[str]) -> str:
        return "[key]" if _SECRET.search(word[0]) or any(part in word[0] for part in parts) else word[0]

    hidden = re.sub(r"[\w*-]+(?:\.{3}[\w-]+)?", shown, hidden[: 10 * LONGEST_DETAIL])
    sentence = " ".join(hidden.split()).split(". ")[0][:LONGEST_DETAIL].rstrip(".")
    return f": {sentence}" if sentence else ""
