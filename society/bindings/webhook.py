"""Signed JSON, in the form of the Standard Webhooks specification."""

import hmac
import json
import secrets
from base64 import b64decode, b64encode
from typing import Any

from runtime import clock, http
from runtime.validation import InvalidField

from . import faults

PREFIX = "whsec_"


def new_secret() -> str:
    return PREFIX + b64encode(secrets.token_bytes(32)).decode()


def host_of(destination: str) -> str:
    try:
        return http.parse_url(destination).host
    except http.NotSent:
        raise InvalidField(
            "destination", "give an https:// or http:// URL.", code="bad_destination"
        ) from None


def signature(secret: str, key: str, timestamp: int, body: bytes) -> str:
    signed = f"{key}.{timestamp}.".encode() + body
    return "v1," + b64encode(hmac.digest(b64decode(secret.removeprefix(PREFIX)), signed, "sha256")).decode()


def send(destination: str, secret: str, *, key: str, event: dict[str, Any], public_only: bool) -> None:
    body, timestamp = json.dumps(event).encode(), int(clock.real_now().timestamp())
    headers = {
        "content-type": "application/json",
        "webhook-id": key,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(secret, key, timestamp, body),
    }
    try:
        reply = http.fetch(
            destination,
            method="POST",
            headers=headers,
            content=body,
            timeout=faults.SECONDS,
            public_only=public_only,
            follow_redirects=False,
        )
    except http.FetchError as error:
        raise faults.of_error(error, destination) from None
    if fault := faults.of_reply(reply):
        raise fault
