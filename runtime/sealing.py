"""Secrets in the database are encrypted under a key derived from the data folder's `secret_key`."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from .refusals import Refusal


def _fernet() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("runtime.sealing", "key", algorithm="sha256").digest()))


def seal(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return _fernet().decrypt(sealed).decode()
    except InvalidToken:
        message = "A stored secret cannot be read, because the data folder's secret_key has changed."
        raise Refusal("secret_unreadable", message, status=409) from None
