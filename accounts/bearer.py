"""Who is calling the JSON API. Only a token says so: a cookie never does, so there is nothing to forge."""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.security import HttpBearer

from runtime.refusals import Refusal

from .models import User, Viewer
from .tokens import user_for


class UserRequest(HttpRequest):
    auth: User


class PublicRequest(HttpRequest):
    auth: Viewer


class Token(HttpBearer):
    def __call__(self, request: HttpRequest) -> User:
        if "Authorization" not in request.headers:
            message = "Send a token as `Authorization: Bearer TOKEN`; `wunderland createtoken` makes one."
            raise Refusal("token_required", message, status=401)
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
    return token_required(request) if "Authorization" in request.headers else AnonymousUser()
