"""Convert a Llama checkpoint to CTranslate2's int8 format, one matrix at a time.

Run as `python -m runtime.llm.conversion OUTPUT CONFIG TOKENIZER WEIGHTS...`.
If the output cannot be written, the errno goes to stdout.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 that checkpoints are stored in)
import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from runtime.llm.chatml import TURN_END, TURN_START

ROWS_AT_ONCE = 1024
INT8_MAX = 127


class Weights:
    """The tensors of a checkpoint, read on demand."""

    def __init__(self, files: list[Path]) -> None:
        self._file_of = {name: file for file in files for name in safe_open(file, "numpy").keys()}  # noqa: SIM118

    def _read(self, name: str) -> NDArray[Any]:
        # Opened afresh each time: a file that stays mapped stays resident.
        with safe_open(self._file_of[f"{name}.weight"], "numpy") as file:
            return np.asarray(file.get_tensor(f"{name}.weight"))

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma = self._read(name).astype(np.float32)

    def fill_matrix(self, spec: Any, *names: str) -> None:
        spec.weight, spec.weight_scale = quantize(np.concatenate([self._read(name) for name in names]))


def quantize(matrix: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers and a scale for each row, such that `numbers / scale` is close to the row."""
    numbers = np.empty(matrix.shape, np.int8)
    scales = np.empty(len(matrix), np.float32)
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        block = matrix[rows].astype(np.float32)
        scales[rows] = INT8_MAX / np.maximum(np.abs(block).max(axis=1), 1e-20)
        numbers[rows] = np.rint(block * scales[rows, None])
    return numbers, scales


def describe(config: dict[str, Any], weights: Weights) -> Any:
    """The model as a CTranslate2 specification, with its weights filled in."""
    heads = config["num_attention_heads"]
    key_value_heads = config.get("num_key_value_heads", heads)
    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        heads,
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config.get("rope_parameters", config).get("rope_theta", 10_000),
        num_heads_kv=None if key_value_heads == heads else key_value_heads,
    )
    decoder = spec.decoder
    decoder.scale_embeddings = False
    weights.fill_matrix(decoder.embeddings, "model.embed_tokens")
    weights.fill_norm(decoder.layer_norm, "model.norm")
    if config.get("tie_word_embeddings"):
        decoder.projection.weight = decoder.embeddings.weight
        decoder.projection.weight_scale = decoder.embeddings.weight_scale
    else:
        weights.fill_matrix(decoder.projection, "lm_head")
    for number, layer in enumerate(decoder.layer):
        at = f"model.layers.{number}"
        weights.fill_norm(layer.self_attention.layer_norm, f"{at}.input_layernorm")
        weights.fill_matrix(
            layer.self_attention.linear[0], *(f"{at}.self_attn.{part}_proj" for part in "qkv")
        )
        weights.fill_matrix(layer.self_attention.linear[1], f"{at}.self_attn.o_proj")
        weights.fill_norm(layer.ffn.layer_norm, f"{at}.post_attention_layernorm")
        weights.fill_matrix(layer.ffn.linear_0, f"{at}.mlp.gate_proj")
        weights.fill_matrix(layer.ffn.linear_0_noact, f"{at}.mlp.up_proj")
        weights.fill_matrix(layer.ffn.linear_1, f"{at}.mlp.down_proj")
    return spec


def convert(output: Path, config_file: Path, tokenizer_file: Path, *weight_files: Path) -> None:
    config = json.loads(config_file.read_bytes())
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    spec = describe(config, Weights(list(weight_files)))
    spec.register_vocabulary(
        [tokenizer.id_to_token(i) or f"<unused {i}>" for i in range(config["vocab_size"])]
    )
    spec.config.bos_token = TURN_START
    spec.config.eos_token = spec.config.unk_token = TURN_END
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.config.add_attribute("context_tokens", config["max_position_embeddings"])
    spec.validate()
    spec.optimize()
    output.mkdir()
    spec.save(str(output))
    shutil.copyfile(tokenizer_file, output / "tokenizer.json")
    for path in output.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())


if __name__ == "__main__":
    try:
        convert(*map(Path, sys.argv[1:]))
    except OSError as error:
        sys.stdout.write(str(error.errno))
        raise
