"""A model in safetensors form: its files, and whether it can be converted, known before its weights come."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from runtime.llm.base import ModelError
from runtime.llm.hub import MissingFile

ARCHITECTURES = ("llama", "smollm3")
UNSUPPORTED_OPTIONS = ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")
SINGLE_FILE = "model.safetensors"
TURN_START, TURN_END = "<|im_start|>", "<|im_end|>"
_REMEDY = "name a GGUF of it instead."

Find = Callable[[str], Path]
"""From the name of one of a model's small files to its place on disk. Raises `MissingFile`."""


class Checkpoint(NamedTuple):
    config: Path
    tokenizer: Path
    template: str
    """Empty for plain ChatML."""
    weights: list[str]


def examine(source: str, find: Find, *, in_one_file: bool = False) -> Checkpoint:
    config = find("config.json")
    _require_known_layers(source, _read(config))
    tokenizer = find("tokenizer.json")
    _require_chatml(source, _read(tokenizer))
    weights = [SINGLE_FILE]
    if not in_one_file:
        with suppress(MissingFile):
            weights = sorted(set(_read(find(f"{SINGLE_FILE}.index.json")).get("weight_map", {}).values()))
    if not weights or any(Path(name).name != name for name in weights):
        raise ModelError(f"{source} does not list its weights properly; {_REMEDY}")
    template = (
        "" if _read(config)["model_type"] == "llama" else find("chat_template.jinja").read_text("utf-8")
    )
    return Checkpoint(config, tokenizer, template, weights)


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise ModelError(f"{path} cannot be read as a JSON object.") from error


def _require_known_layers(source: str, config: dict[str, Any]) -> None:
    if (kind := config.get("model_type", "unknown")) not in ARCHITECTURES:
        raise ModelError(f"{source} has the {kind} architecture, which is not converted here; {_REMEDY}")
    unsupported = [option for option in UNSUPPORTED_OPTIONS if config.get(option)]
    if config.get("rope_parameters", {}).get("rope_type", "default") != "default":
        unsupported.append("rope_scaling")
    if unsupported:
        raise ModelError(f"{source} uses {unsupported[0]}, which is not converted here; {_REMEDY}")


def _require_chatml(source: str, tokenizer: dict[str, Any]) -> None:
    special = {token["content"] for token in tokenizer.get("added_tokens", []) if token["special"]}
    if not {TURN_START, TURN_END} <= special:
        raise ModelError(f"{source} does not use the ChatML chat format; {_REMEDY}")
