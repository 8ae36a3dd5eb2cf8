"""Signing a post as it is published, and giving up keys. Use within a `write()`."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from django.db.models import QuerySet

from feed.models import Post, Proof, SigningKey
from runtime.sealing import seal, unseal

from . import canonical
from .rows import POST_FIELDS

_seeds: list[int] = []


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """For a simulation: keys and salts follow from its seed. Such a key is no secret, and is not stored."""
    _seeds.append(seed)
    try:
        yield
    finally:
        _seeds.pop()


def signed_fields(post: Post) -> dict[str, Any]:
    own = {name: post.serializable_value(name) for name in (*POST_FIELDS, "private")}
    return own | {"outside": post.author.outside}


def sign(post: Post) -> None:
    key = SigningKey.objects.filter(citizen=post.author_id).order_by("-id").first()
    key = key or SigningKey(citizen_id=post.author_id)
    private_key = unseal(key.sealed_key) if key.sealed_key else _secret(f"key {post.author_id}")
    if key.public_key != (public_key := canonical.public_key_of(private_key)):
        # A new row, which carries on from the end of the chain.
        key.pk, key.public_key, key.sealed_key = None, public_key, "" if _seeds else seal(private_key)
    salt = _secret(f"salt {post.pk}")[:32]
    Proof.objects.create(post=post, **canonical.sign(signed_fields(post), key, private_key, salt, late=False))
    key.save()


def _secret(purpose: str) -> str:
    return sha256(f"{_seeds[-1]} {purpose}".encode()).hexdigest() if _seeds else secrets.token_hex(32)


def forget_salt(post: Post) -> None:
    """Without it, the hash that keeps an erased post's place says nothing of its text."""
    Proof.objects.filter(post=post).update(salt="")


def destroy(keys: QuerySet[SigningKey]) -> int:
    """What they signed stays checkable. A citizen that posts again gets a new key."""
    return keys.exclude(sealed_key="").update(sealed_key="")
