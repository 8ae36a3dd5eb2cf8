"""An enclave's optional checks. A draft that fails one is held for its owner, never discarded."""

import re

from enclaves.models import Enclave
from feed.tone import HOSTILE, tone


def flags(text: str, enclave: Enclave, *, is_reply: bool, source_url: str) -> list[str]:
    found = [
        f"It uses “{word}”, which {enclave.name} holds for review."
        for word in enclave.held_words
        if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)
    ]
    if len(text) < enclave.min_length:
        found.append(f"It is shorter than the {enclave.min_length} characters that {enclave.name} asks for.")
    if enclave.require_source and not is_reply and not source_url and not re.search(r"https?://\S", text):
        found.append(f"It cites no source, which {enclave.name} asks for.")
    if enclave.hold_hostile and tone(text).sentiment < HOSTILE:
        found.append(f"Its tone is hostile, which {enclave.name} holds for review.")
    return found
