"""Convert a safetensors checkpoint to GGUF, one tensor at a time, continuing a file that was cut off.

Run as `python -m runtime.llm.conversion OUTPUT TEMPLATE CONFIG TOKENIZER WEIGHTS...`.
It prints how many bytes are done. Its last line, if it fails, is the errno or the cause.
"""

import json
import math
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 that checkpoints are stored in)
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray
from safetensors import safe_open

from runtime.llm.base import SMALL_PARAMETERS
from runtime.llm.checkpoint import TURN_END

ROWS_AT_ONCE = 512
BLOCK = 32
"""Weights are quantized in blocks of this many."""


class Tensor(NamedTuple):
    file: Path
    name: str
    shape: tuple[int, ...]

    def kind(self, *, small: bool) -> Kind:
        """Four bits would spoil a small model, and the vocabulary of any."""
        if len(self.shape) == 1 or self.shape[-1] % BLOCK:
            return Kind.F32
        return Kind.Q8_0 if small or ".layers." not in self.name else Kind.Q4_0

    def read(self, config: dict[str, Any]) -> NDArray[Any]:
        # Opened afresh each time: a file that stays mapped stays resident.
        with safe_open(self.file, "numpy") as file:
            values = np.asarray(file.get_tensor(self.name))
        heads = config["num_attention_heads"]
        if ".k_proj." in self.name:
            heads = config.get("num_key_value_heads", heads)
        elif ".q_proj." not in self.name:
            return values
        # The checkpoint rotates a head's two halves, and llama.cpp its neighbouring pairs.
        return values.reshape(heads, 2, -1, self.shape[-1]).swapaxes(1, 2).reshape(self.shape)


def _tensors(files: list[Path]) -> list[Tensor]:
    found = []
    for path in files:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.keys() if name.endswith(".weight")]  # noqa: SIM118
            found += [Tensor(path, name, tuple(file.get_slice(name).get_shape())) for name in names]
    return found


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_parameters", config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], size: int) -> None:
    model, types = tokenizer["model"], gguf.TokenType
    pieces = model.get("byte_fallback")  # as SentencePiece cuts text, not as GPT-2 does
    known = {
        number: (token, types.BYTE if pieces and token.startswith("<0x") else types.NORMAL)
        for token, number in model["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        known[added["id"]] = added["content"], types.CONTROL if added["special"] else types.USER_DEFINED
    tokens, kinds = zip(*(known.get(n, (f"[PAD{n}]", types.UNUSED)) for n in range(size)), strict=True)
    writer.add_tokenizer_model("llama" if pieces else "gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_eos_token_id(tokens.index(TURN_END))
    writer.add_add_bos_token(False)
    if pieces:
        writer.add_token_scores([-float(number) for number in range(size)])
        return
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in model["merges"]])
    # llama.cpp knows each way of splitting text by the name of a model that has it.
    splitting = json.dumps(tokenizer["pre_tokenizer"])
    marks = {"Digits": "smollm", "{1,3}": "smaug-bpe", "Split": "qwen2", "": "gpt-2"}
    writer.add_tokenizer_pre(next(name for mark, name in marks.items() if mark in splitting))


def convert(output: Path, template: Path, config_file: Path, tokenizer: Path, *weights: Path) -> None:
    config, tensors = json.loads(config_file.read_bytes()), _tensors(list(weights))
    small = sum(math.prod(each.shape) for each in tensors) < SMALL_PARAMETERS
    writer = gguf.GGUFWriter(header := output.with_suffix(".header"), config["model_type"])
    _describe(writer, config)
    _add_vocabulary(writer, json.loads(tokenizer.read_bytes()), config["vocab_size"])
    if text := template.read_text("utf-8"):
        writer.add_chat_template(text)
    names, sizes = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]), []
    for tensor in tensors:
        kind = tensor.kind(small=small)
        sizes.append(math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind)))
        name = names.get_name(tensor.name, [".weight"]) or tensor.name
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), sizes[-1], kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    output.touch()
    with output.open("rb+") as file:
        written, end = output.stat().st_size, file.write(header.read_bytes())
        for tensor, size in zip(tensors, sizes, strict=True):
            start = writer.ggml_pad(end, writer.data_alignment)
            if (end := start + size) > written:
                file.seek(start)
                rows = np.atleast_2d(tensor.read(config))
                for first in range(0, len(rows), ROWS_AT_ONCE):
                    block = rows[first : first + ROWS_AT_ONCE].astype(np.float32)
                    file.write(gguf.quants.quantize(block, tensor.kind(small=small)).tobytes())
                file.flush()
                os.fsync(file.fileno())  # so that the file's length says how far it got
            sys.stdout.write(f"{end} of {sum(sizes)}\n")
            sys.stdout.flush()  # which ends this process if its parent has gone
        file.truncate(writer.ggml_pad(end, writer.data_alignment))


if __name__ == "__main__":
    try:
        convert(*map(Path, sys.argv[1:]))
    except OSError as error:
        sys.exit(str(error.errno))
