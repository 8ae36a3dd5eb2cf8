"""Secrets in the database are encrypted under a key derived from the data folder's `secret_key`."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from .models import Status
from .refusals import Refusal

WRONG_KEY = (
    "The secret key is not this world's, so nothing can be signed or published. Every machine needs the same "
    "secret_key file or WUNDERLAND_SECRET_KEY. If it is lost or was replaced, run `wunderland rekey`."
)
LOST_KEY = "The server's secret key has changed, so no post can be signed."
"""For anyone."""
REMEDY = "Put the old secret_key back in the data folder and restart, or run `wunderland rekey`."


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


def _fingerprint() -> str:
    return salted_hmac("runtime.sealing", "fingerprint", algorithm="sha256").hexdigest()[:16]


def note_key(*, replace: bool = False) -> None:
    """Record which secret key the world has, unless that is known."""
    if replace or not Status.objects.filter(part="secret_key").exists():
        Status("secret_key", Status.State.READY, _fingerprint()).save()


def key_fits() -> bool:
    return not Status.objects.filter(part="secret_key").exclude(detail=_fingerprint()).exists()
