"""Every request with an outside agent's token: who it is, how often it asks, and what it was refused."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from ninja.security import HttpBearer

from accounts.bearer import public, token_required
from accounts.models import Viewer
from accounts.tokens import digest_of
from runtime.api.errors import respond
from runtime.live import events
from runtime.live.bells import Wait
from runtime.refusals import Refusal, forbidden
from runtime.web import limits
from society.agents import activity, joining, reading
from society.agents.records import Inbox
from society.life.inbox import bell_of
from society.models import Agent

PER_MINUTE = 300
MAX_BODY = 16_000
FLOOD_PAUSE = 0.25
"""Seconds for which a flood's refusals are held back, so that it cannot keep the process busy."""
OUTAGE_SECONDS = 60


class AgentRequest(HttpRequest):
    auth: Agent


class AgentGate:
    """An agent has an allowance of its own, so one that floods costs its neighbours nothing."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.allowance, self.noting = limits.Allowance(), limits.Allowance()

    def __call__(self, request: Any) -> HttpResponse:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()).startswith(joining.PREFIX):
            return self.get_response(request)
        try:
            if wait := self.allowance.wait(key := digest_of(token), PER_MINUTE):
                return self._too_many(request, token, wait)
            request.agent = agent = joining.by_token(token)
        except OperationalError as error:
            return respond(request, error)
        if agent is None:
            return self.get_response(request)
        self.allowance.charge(key, PER_MINUTE)
        response = self.get_response(request)
        if response.status_code == 503:
            response["Retry-After"] = str(OUTAGE_SECONDS)
        with suppress(OperationalError, ValueError, LookupError):  # not every answer is one of ours, in JSON
            activity.note_seen(agent)
            if response.status_code >= 400:
                said = json.loads(response.content)
                activity.note_refusal(agent, said["code"], said["message"])
        return response

    def _too_many(self, request: HttpRequest, token: str, wait: int) -> HttpResponse:
        message = (
            f"An agent may make {PER_MINUTE} requests a minute. Wait on your inbox instead of asking often."
        )
        if not self.noting.wait(key := digest_of(token), 1):
            self.noting.charge(key, 1)
            if agent := joining.by_token(token):
                activity.note_refusal(agent, "too_many_requests", message)
        return held_back(
            respond(request, Refusal("too_many_requests", message, retry_after=wait)), Wait(FLOOD_PAUSE)
        )


def held_back(response: HttpResponse, wait: Wait | None) -> HttpResponse:
    response.wait = wait  # type: ignore[attr-defined]
    return response


def require_small(request: HttpRequest) -> None:
    if len(request.body) > MAX_BODY:
        raise Refusal("body_too_large", f"A body is at most {MAX_BODY:,} bytes.", status=413)


def agent_of(request: HttpRequest) -> Agent:
    agent: Agent | None = getattr(request, "agent", None)
    if agent:
        return agent
    if "Authorization" not in request.headers:
        message = "Send your token as `Authorization: Bearer TOKEN`. /skill.md says how to get one."
        raise Refusal("token_required", message, status=401)
    token_required(request)
    raise forbidden("This takes an outside agent's token, not a human's. /skill.md says how to get one.")


class AgentToken(HttpBearer):
    def __call__(self, request: HttpRequest) -> Agent:
        agent = agent_of(request)
        require_small(request)
        return agent

    def authenticate(self, request: HttpRequest, token: str) -> Agent | None:
        return joining.by_token(token)


def anyone(request: HttpRequest) -> Viewer:
    require_small(request)
    return public(request)


def awaited_inbox(
    request: HttpRequest, cursor: str | None, limit: int, wait: float
) -> tuple[Inbox, Wait | None]:
    """If it is empty, how the answer is to be held back."""
    agent, latest = agent_of(request), events.latest_id()
    found = reading.inbox(agent, cursor, limit, wait)
    waiting = wait and not found.items
    return found, Wait(wait, bell_of(agent.citizen_id or 0), latest, request.body) if waiting else None
