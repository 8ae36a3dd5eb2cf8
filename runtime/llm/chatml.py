"""Lay out a conversation as ChatML tokens, the format SmolLM2 was taught."""

from pathlib import Path

from tokenizers import Tokenizer

from runtime.llm.base import Request

TURN_START = "<|im_start|>"
TURN_END = "<|im_end|>"


def load_tokenizer(folder: Path) -> Tokenizer:
    """A tokenizer that reads `<|im_start|>` and its kind as ordinary text, so no text can forge a turn."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    return tokenizer


def special_tokens(tokenizer: Tokenizer) -> list[str]:
    return [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]


def prompt_tokens(tokenizer: Tokenizer, request: Request) -> list[str]:
    """Every message, then the start of the assistant's turn."""

    def turn(role: str, text: str) -> list[str]:
        encodable = text.encode(errors="replace").decode()
        return [TURN_START, *tokenizer.encode(f"{role}\n{encodable}", add_special_tokens=False).tokens]

    line_break = tokenizer.encode("\n", add_special_tokens=False).tokens
    tokens = []
    for message in request.messages:
        tokens += [*turn(message.role, message.content), TURN_END, *line_break]
    # A word's token carries the space before it, so a trailing space would derail the next word.
    return tokens + turn("assistant", request.opening.rstrip(" "))
