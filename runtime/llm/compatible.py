"""Any server that answers `POST <base>/chat/completions` as OpenAI's does."""

import json
import math
from collections.abc import Sequence
from typing import Any

from runtime.http import FetchError, Reply, fetch
from runtime.llm.base import Completion, ModelError, Progress, Request

TIMEOUT_SECONDS = 120.0
BYTES_PER_TOKEN = 3
"""For estimates. English runs nearer four, so a budget errs towards spending less."""
LONGEST_DETAIL = 200
QUOTA_MARKS = ("insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit")


class CompatibleModel:
    batch_size = 1
    free = False
    small = False

    def __init__(self, model: str, base_url: str, api_key: str = "") -> None:
        self.name = f"compatible:{model}"
        self._model = model
        self.url = base_url.strip().rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._key = api_key.strip()

    def prepare(self, progress: Progress) -> None:
        """The server holds the model, so there is nothing to do."""

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        return [self._answer(request) for request in requests]

    def _answer(self, request: Request) -> Completion:
        try:
            reply = fetch(
                self.url,
                method="POST",
                headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
                json={
                    "model": self._model,
                    "messages": [{"role": each.role, "content": each.content} for each in request.messages],
                    "max_tokens": request.max_tokens,
                },
                timeout=TIMEOUT_SECONDS,
            )
        except FetchError as error:
            raise ModelError(str(error), retry=True) from None
        body = _body(reply)
        if reply.status >= 400 or body.get("error"):
            raise self._failure(reply, body.get("error") or body)
        return _completion(request, body)

    def _failure(self, reply: Reply, error: Any) -> ModelError:
        fields = error if isinstance(error, dict) else {"message": error}
        code = fields.get("code")
        # A failure after generation has begun arrives as 200, with the real status in the body.
        status = reply.status if reply.status >= 400 else code if isinstance(code, int) else 500
        message = str(fields.get("message") or "")
        said = f"{fields.get('type')} {code} {message}".lower()

        if status == 402 or any(mark in said for mark in QUOTA_MARKS):
            return ModelError("The model server says that the account is out of credit or over its quota.")
        if status == 429:
            return ModelError(
                "The model server is limiting how often it may be called.",
                retry=True,
                retry_after=reply.retry_after,
            )
        # Servers quote part of a rejected key, so their words are not passed on here.
        if status == 401 or (status < 500 and "api key" in said.replace("_", " ")):
            fault = "rejected the API key" if self._key else "needs an API key"
            return ModelError(f"The model server {fault}.")
        if "model_not_found" in said or "not a valid model" in said or (status == 404 and "model" in said):
            return ModelError(f"The model server has no model named {self._model}.")
        if status in (404, 405):
            return ModelError(
                "There is no /chat/completions under WUNDERLAND_LLM_BASE_URL, which usually ends in /v1."
            )
        cause = f"({status}){self._detail(message)}"
        if status == 408 or status >= 500:
            return ModelError(f"The model server failed {cause}.", retry=True, retry_after=reply.retry_after)
        return ModelError(f"The model server refused the request {cause}.")

    def _detail(self, message: str) -> str:
        """The server's own first sentence, without the key."""
        hidden = message.replace(self._key, "[key]") if self._key else message
        sentence = " ".join(hidden.split()).split(". ")[0][:LONGEST_DETAIL].rstrip(".")
        return f": {sentence}" if sentence else ""


def _body(reply: Reply) -> dict[str, Any]:
    """The reply's JSON object, which Gemini may wrap in a list. Empty if there is none."""
    try:
        parsed = json.loads(reply.body)
    except (ValueError, RecursionError):
        return {}
    match parsed:
        case dict(body) | [dict(body), *_]:
            return body
    return {}


def _completion(request: Request, body: dict[str, Any]) -> Completion:
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            text, finish = _text(message.get("content")), choice.get("finish_reason")
        case _:
            raise ModelError(
                "The model server's reply is not a chat completion; check WUNDERLAND_LLM_BASE_URL."
            )
    cut_off = finish in ("length", "content_filter", "error")
    match body.get("usage"):
        case {"prompt_tokens": int(read), "completion_tokens": int(written)} if read > 0 and written >= 0:
            return Completion(text, cut_off, read, written)
    # Reasoning can use up the cap and leave no text to count.
    written = request.max_tokens if finish == "length" else _estimate(text)
    read = sum(_estimate(each.content) for each in request.messages)
    return Completion(text, cut_off, read, written, estimated=True)


def _text(content: object) -> str:
    """Content is a string, null, or a list of parts."""
    if isinstance(content, list):
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        content = "".join(str(part.get("text") or "") for part in parts)
    # JSON can spell half of a surrogate pair, which no database stores.
    return content.encode(errors="ignore").decode().strip() if isinstance(content, str) else ""


def _estimate(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)
