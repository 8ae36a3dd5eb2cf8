"""Turn texts into unit vectors whose dot product says how alike their meanings are."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from runtime.llm.base import ModelError, Progress

# The libraries load on first use, so that a site which embeds nothing does not pay their memory.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model.onnx"
DIMENSIONS = 384
MAX_TOKENS = 256
"""The model's own limit. The rest of a longer text is ignored."""


class Embedder:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._loaded: tuple[Tokenizer, InferenceSession] | None = None
        self._preparing = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    def prepare(self, progress: Progress) -> None:
        """Download and load the model. Blocks, and does nothing the second time."""
        with self._preparing:
            if self._loaded is None:
                self._loaded = _load(progress)

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row for each text, the same whatever other texts come with it."""
        if self._loaded is None:
            raise ModelError("The embedding model is not loaded yet.", retry=True)
        import numpy as np

        tokenizer, session = self._loaded
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        # Singly: on a CPU a batch saves little, and its padding costs time and memory.
        for row, text in enumerate(texts):
            ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
            vectors[row] = mean / np.linalg.norm(mean)
        return vectors


def _load(progress: Progress) -> "tuple[Tokenizer, InferenceSession]":
    import onnxruntime
    from tokenizers import Tokenizer

    from runtime.llm.hub import hub_file

    vocabulary = hub_file(MODEL, "tokenizer.json", progress, label="the embedding model")
    weights = hub_file(MODEL, WEIGHTS, progress, label="the embedding model")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # no pool, so nothing spins
    options.enable_cpu_mem_arena = False
    try:
        tokenizer = Tokenizer.from_file(str(vocabulary))
        session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # neither library has a narrower class in common
        raise ModelError(
            f"The embedding model in {vocabulary.parents[2]} cannot be loaded; delete it and start again."
        ) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer, session
