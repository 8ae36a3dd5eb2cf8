"""What is hashed and signed. Stored proofs and a migration depend on these bytes: never change them."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Final

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

FORMAT: Final = "wunderland-post-1"
CONTENT = ("depth", "edited", "enclave", "mood", "parent", "stimulus")
LINK = ("author", "content_hash", "late", "number", "post", "previous_hash", "previous_post", "private")

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def text_hash(salt: str, text: str) -> str:
    """Salted, so that a text that is not public cannot be confirmed by guessing it."""
    return sha256(bytes.fromhex(salt) + text.encode()).hexdigest()


def content_hash(post: Mapping[str, Any], hash_of_text: str) -> str:
    published_at: datetime = post["published_at"]
    content = {name: post[name] for name in CONTENT} | {
        "published_at": published_at.astimezone(UTC).isoformat(timespec="microseconds"),
        "text_hash": hash_of_text,
    }
    if post.get("outside"):  # absent otherwise, so that earlier proofs hold
        content["outside"] = True
    return sha256(_encode(content).encode()).hexdigest()


def link(proof: Mapping[str, Any], public_key: str) -> bytes:
    """The bytes that a citizen signs. Their hash goes into its next link, and into an anchor."""
    return _encode(
        {name: proof[name] for name in LINK} | {"format": FORMAT, "public_key": public_key}
    ).encode()


def public_key_of(private_key: str) -> str:
    """Both in hex. Any 32 bytes are a private key."""
    return (
        Ed25519PrivateKey.from_private_bytes(bytes.fromhex(private_key)).public_key().public_bytes_raw().hex()
    )


def sign(post: Mapping[str, Any], key: Any, private_key: str, salt: str, *, late: bool) -> dict[str, Any]:
    """The fields of a post's `Proof`. Moves `key`, a `SigningKey`, on to this post without saving it."""
    hash_of_text = text_hash(salt, post["text"])
    proof = {
        "content_hash": content_hash(post, hash_of_text),
        "late": late,
        "number": key.signed + 1,
        "previous_hash": key.last_hash,
        "previous_post": key.last_post,
    }
    signed = link(
        {**proof, "author": post["author"], "post": post["id"], "private": post["private"]}, key.public_key
    )
    key.signed, key.last_post, key.last_hash = key.signed + 1, post["id"], sha256(signed).hexdigest()
    signature = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(private_key)).sign(signed)
    return {
        **proof,
        "salt": salt,
        "text_hash": hash_of_text,
        "hash": key.last_hash,
        "signature": signature.hex(),
    }


def is_signed(signed: bytes, signature: str, public_key: str) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key)).verify(bytes.fromhex(signature), signed)
    except InvalidSignature:
        return False
    return True


def memo(first_post: int, last_post: int, root: str) -> str:
    return f"wunderland-anchor-1 {first_post} {last_post} {root}"
