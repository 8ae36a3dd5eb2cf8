"""API tokens."""

import hashlib
import secrets

from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from runtime.validation import clean_text

from .models import ApiToken, User

MAX_TOKENS = 100


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@write()
def create_token(user: User, name: str = "") -> str:
    if user.tokens.count() >= MAX_TOKENS:
        raise Refusal("too_many_tokens", f"An account has at most {MAX_TOKENS} tokens; revoke one first.")
    token = f"wl_{secrets.token_urlsafe(32)}"
    name = clean_text("name", name, 60, required=False)
    ApiToken.objects.create(user=user, name=name, digest=digest_of(token), hint=token[:9])
    return token


@write()
def revoke_token(user: User, token_id: int) -> None:
    if not user.tokens.filter(pk=token_id).delete()[0]:
        raise not_found("token")


def user_for(token: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(token), is_active=True).first()
