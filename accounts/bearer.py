"""Who is calling the JSON API. Only a token says so: a cookie never does, so there is nothing to forge."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.security import HttpBearer

from runtime.refusals import Refusal, forbidden

from .models import User, Viewer
from .tokens import user_for


class UserRequest(HttpRequest):
    auth: User


class PublicRequest(HttpRequest):
    auth: Viewer


def is_an_agents(request: HttpRequest) -> bool:
    """As `society.web.api.gate` found. An agent reads what a visitor does."""
    return getattr(request, "agent", None) is not None


class Token(HttpBearer):
    def __call__(self, request: HttpRequest) -> User:
        if "Authorization" not in request.headers:
            message = "Send a token as `Authorization: Bearer TOKEN`; `wunderland createtoken` makes one."
            raise Refusal("token_required", message, status=401)
        if is_an_agents(request):
            raise forbidden("This takes a human's token. An agent's routes are under /api/v1/agent.")
        user: User | None = super().__call__(request)
        if user is None:
            message = "That is not a valid token. It is sent as `Authorization: Bearer TOKEN`."
            raise Refusal("bad_token", message, status=401)
        return user

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return user_for(token.strip())


token_required = Token()


def public(request: HttpRequest) -> Viewer:
    """No token is needed, but a bad one is refused: its holder should not silently see less."""
    anonymous = "Authorization" not in request.headers or is_an_agents(request)
    return AnonymousUser() if anonymous else token_required(request)
