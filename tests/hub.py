"""A stand-in for the Hugging Face hub on loopback, and a toy model to put on it."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from runtime.llm.checkpoint import TURN_END, TURN_START

ROOT = Path(__file__).parents[1]
PREPARE = """
import sys
from runtime.llm.base import ModelError
from runtime.llm.choice import build_model
try:
    build_model(sys.argv[1]).prepare(print)
except ModelError as error:
    print(error.retry, error)
"""


def write_toy(folder, *, sentencepiece=False):
    """A one-layer checkpoint of random weights, in two shards."""
    folder.mkdir()
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    if sentencepiece:
        alphabet = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁", "a", "b"]
    vocabulary = {token: number for number, token in enumerate([*alphabet, "ab"])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("a", "b")], byte_fallback=sentencepiece))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace() if sentencepiece else pre_tokenizers.ByteLevel()
    tokenizer.add_special_tokens([TURN_START, TURN_END])
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": "llama", "rms_norm_eps": 1e-5, "num_hidden_layers": 1, "num_attention_heads": 2}
    config |= {"vocab_size": 288, "max_position_embeddings": 512, "hidden_size": 64, "intermediate_size": 64}
    (folder / "config.json").write_text(json.dumps(config))
    layer = "model.layers.0"
    matrices = dict.fromkeys(["model.embed_tokens", "lm_head"], (288, 64))
    matrices |= {f"{layer}.self_attn.{part}_proj": (64, 64) for part in "qkvo"}
    matrices |= {f"{layer}.mlp.{part}_proj": (64, 64) for part in ("gate", "up", "down")}
    norms = dict.fromkeys(["model.norm", f"{layer}.input_layernorm", f"{layer}.post_attention_layernorm"], 64)
    chance, index = np.random.default_rng(0), {}
    for shard, shapes in [("a.safetensors", matrices), ("b.safetensors", norms)]:
        tensors = {f"{name}.weight": chance.random(shape, np.float32) for name, shape in shapes.items()}
        save_file(tensors, folder / shard)
        index |= dict.fromkeys(tensors, shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
    return folder


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """With a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return write_toy(tmp_path / "toy")


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.calls.append((self.command, self.path, self.headers["Range"]))
        if listing := re.match(r"/api/models/(.+)/tree/", self.path):
            names = [name.removeprefix(f"{listing[1]}/") for name in hub.files]
            body = json.dumps(
                [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names]
            ).encode()
        else:
            body = hub.files.get(self.path[1:].replace("/resolve/main", ""), b"")
        start = int(re.match(r"bytes=(\d+)", self.headers["Range"] or "bytes=0")[1]) if hub.ranges else 0
        status, code = (206 if start else 200, "") if body else hub.refusal
        self.send_response(status)
        headers = {"X-Error-Code": code, "X-Repo-Commit": "0" * 40, "ETag": hashlib.sha256(body).hexdigest()}
        for header, value in (headers | {"Content-Length": len(body) - start}).items():
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            sent = hub.on_the_way(body[start:])
            self.wfile.write(sent[: len(sent) // 2])
            hub.stall()
            self.wfile.write(sent[len(sent) // 2 :])

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    """Serves `files`, named as `owner/model/file`, or else answers with `refusal`."""

    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.files, self.refusal, self.ranges = [], {}, (404, "EntryNotFound"), True
        self.on_the_way, self.stall = lambda body: body, lambda: None
        self.settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HOME": str(home / "hub"),
            "XDG_CACHE_HOME": str(home / "cache"),
        }

    def offer(self, model, folder):
        self.files |= {f"{model}/{path.name}": path.read_bytes() for path in folder.iterdir()}

    def start(self, model="embedded:some/toy"):
        """Prepare a model in a new process, because the hub's client reads its address only once."""
        env = {
            name: value for name, value in os.environ.items() if not name.startswith("HF_")
        } | self.settings
        words = [sys.executable, "-c", PREPARE, model]
        return subprocess.run(words, cwd=ROOT, env=env, capture_output=True, text=True, check=True)


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
