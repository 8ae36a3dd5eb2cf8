"""The security layers, as they apply to one draft."""

from typing import TypedDict

from enclaves.models import Enclave
from moderation.auditing import audit

from .models import Wish
from .writing.brief import Brief


class Vetted(TypedDict):
    """Arguments for `submit`."""

    held: list[str]


def vet(wish: Wish, enclave: Enclave, brief: Brief, text: str) -> Vetted:
    """May call a model, so never call this in a transaction."""
    return Vetted(held=audit(wish.citizen, text, enclave.rules))
