"""Find a model's original files, and refuse one that cannot be run before its weights are downloaded."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from runtime.llm.base import ModelError, Progress
from runtime.llm.chatml import TURN_END, TURN_START
from runtime.llm.hub import MissingFile, hub_file

UNSUPPORTED_OPTIONS = ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")


def local_folder(source: str) -> Path | None:
    folder = Path(source).expanduser()
    return folder.resolve() if folder.is_dir() else None


def checkpoint_files(source: str, progress: Progress) -> list[Path]:
    """The configuration, the tokenizer and then the weights of a hub model or a local folder."""
    folder = local_folder(source)

    def find(filename: str) -> Path:
        if folder is None:
            return hub_file(source, filename, progress, label="the model")
        if not (folder / filename).is_file():
            raise MissingFile(f"The folder {folder} has no {filename}, so it cannot be used as a model.")
        return folder / filename

    config = find("config.json")
    _require_plain_llama(source, _read(config))
    tokenizer = find("tokenizer.json")
    _require_chatml(source, _read(tokenizer))
    return [config, tokenizer, *_weights(find)]


def _weights(find: Callable[[str], Path]) -> list[Path]:
    try:
        return [find("model.safetensors")]
    except MissingFile as no_single_file:
        try:
            index = _read(find("model.safetensors.index.json"))
        except MissingFile:
            raise no_single_file from None
    return [find(shard) for shard in sorted(set(index.get("weight_map", {}).values()))]


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise ModelError(f"{path} cannot be read as a JSON object.") from error


def _require_plain_llama(source: str, config: dict[str, Any]) -> None:
    kind = config.get("model_type", "unknown")
    if kind != "llama":
        raise ModelError(
            f"{source} has the {kind} architecture, and only llama models such as SmolLM2 can be embedded."
        )
    unsupported = [option for option in UNSUPPORTED_OPTIONS if config.get(option)]
    if config.get("rope_parameters", {}).get("rope_type", "default") != "default":
        unsupported.append("rope_scaling")
    if unsupported:
        raise ModelError(f"{source} uses {unsupported[0]}, which an embedded model cannot.")


def _require_chatml(source: str, tokenizer: dict[str, Any]) -> None:
    special = {token["content"] for token in tokenizer.get("added_tokens", []) if token["special"]}
    if not {TURN_START, TURN_END} <= special:
        raise ModelError(f"{source} does not use the ChatML chat format, which an embedded model must.")
