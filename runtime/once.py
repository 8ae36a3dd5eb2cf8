"""A form acts once, however often a double click or a reload sends it.

`{% csrf_token %}` gives each form a random key. A post with the key and the content of an earlier one that
changed something does not reach its view. A post with no key, as from a script, always does.
"""

import hashlib
import json
import logging
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cryptography.fernet import Fernet
from django.contrib import messages
from django.db import OperationalError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from .models import Submission
from .pages import refusal_page, wants_fragment, without_database
from .refusals import Refusal
from .transactions import write

logger = logging.getLogger(__name__)

KEY = "once"
JUST_SENT = "just_sent"
"""A cookie that tells the page after a form to raise its shield. See `static/css/once.css`."""
PATIENCE_SECONDS = 20
ALREADY_SENT = "That form was already sent, so nothing was done again."
_REPEATABLE = ("sign_in", "admin:login")
"""A browser drops the answer to its first post, and with it the cookie that signs it in."""


def shown_once(response: HttpResponse, *, instead: str, advice: str) -> HttpResponse:
    """For a page with a secret on it: a repeat leads to the address `instead`, with the `advice`."""
    response.if_repeated = (instead, advice)  # type: ignore[attr-defined]
    return response


@dataclass
class _Post:
    """Both values derive from the form's key, which is stored nowhere. So a `Submission` tells nothing."""

    digest: str
    cipher: Fernet
    wrote: bool = False

    @classmethod
    def of(cls, request: HttpRequest) -> "_Post":
        files = [(name, _checksum(file)) for name, given in request.FILES.lists() for file in given]
        content = json.dumps([request.get_full_path(), sorted(request.POST.lists()), files])
        secret = salted_hmac("runtime.once", content, algorithm="sha512").digest()
        return cls(secret[:32].hex(), Fernet(urlsafe_b64encode(secret[32:])))


def _checksum(file: Any) -> str:
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    file.seek(0)
    return checksum.hexdigest()


class OnceMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or request.path.startswith("/api/"):
            return self.get_response(request)

        def note_writes(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
            if (post := getattr(request, "_once", None)) and sql.startswith(("INSERT", "UPDATE", "DELETE")):
                post.wrote = True
            return execute(sql, *rest)

        with connection.execute_wrapper(note_writes):
            response = self.get_response(request)
        if post := getattr(request, "_once", None):
            try:
                _settle(post, response)
            except OperationalError:
                logger.exception("The answer to a form could not be noted")
        if "Location" in response and not wants_fragment(request):
            response.set_cookie(JUST_SENT, "1", max_age=2, httponly=True, samesite="Lax")
        return response

    def process_view(self, request: Any, *view: object) -> HttpResponse | None:
        """Runs after the CSRF check."""
        if request.method != "POST" or request.path.startswith("/api/"):
            return None
        if not request.POST.get(KEY) or request.resolver_match.view_name in _REPEATABLE:
            return None
        post = _Post.of(request)
        try:
            earlier = _claim(post)
        except OperationalError as error:
            return without_database(error)
        if earlier:
            return _answer_again(request, post, earlier)
        request._once = post
        return None


def _claim(post: _Post) -> Submission | None:
    """None if this post may act. One that arrives while its twin is at work waits for the outcome."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        with write():
            submission, is_first = Submission.objects.get_or_create(digest=post.digest)
        if is_first:
            return None
        if submission.answer or time.monotonic() >= deadline:
            return submission
        time.sleep(0.2)


@write()
def _settle(post: _Post, response: HttpResponse) -> None:
    """A form that was refused, or changed nothing, may be sent again."""
    submission = Submission.objects.filter(digest=post.digest)
    if post.wrote and response.status_code < 400 and "X-Refusal" not in response:
        answer = getattr(response, "if_repeated", (response.get("Location", ""), ""))
        submission.update(answer=post.cipher.encrypt(json.dumps(answer).encode()).decode())
    else:
        submission.delete()


def _answer_again(request: HttpRequest, post: _Post, earlier: Submission) -> HttpResponse:
    unknown = ("", "Its outcome is not known yet: look before you send it anew.")
    address, advice = json.loads(post.cipher.decrypt(earlier.answer)) if earlier.answer else unknown
    if not address:
        way_on = "Reload the page." if wants_fragment(request) else "Go back to find what you typed."
        return refusal_page(
            request, Refusal("already_sent", f"{ALREADY_SENT} {advice or way_on}", status=409)
        )
    if not wants_fragment(request):
        messages.info(request, f"{ALREADY_SENT} {advice}".strip())
    return HttpResponseRedirect(address)
