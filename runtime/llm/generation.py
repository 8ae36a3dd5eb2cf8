"""Sample answers from a converted model with CTranslate2."""

import json
import os
import threading
from pathlib import Path

import ctranslate2

from runtime.llm import sampling
from runtime.llm.base import Completion, ModelError, Request
from runtime.llm.chatml import load_tokenizer, prompt_tokens, special_tokens

THREADS = max(1, min(4, (os.cpu_count() or 1) // 2))
"""Half the machine at most, so that pages stay quick while a citizen writes."""
SEED_COUNT = 2**32 - 1

# CTranslate2 has one random seed for the whole process.
_seeded = threading.Lock()


class LoadedModel:
    """A converted model in memory."""

    def __init__(self, folder: Path) -> None:
        try:
            self._generator = ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=THREADS)
            self._tokenizer = load_tokenizer(folder)
            self._context: int = json.loads((folder / "config.json").read_bytes())["context_tokens"]
        except Exception as error:  # tokenizers raises the bare class
            raise ModelError(
                f"The model in {folder} cannot be loaded; delete that folder and start again."
            ) from error
        self._end_tokens = special_tokens(self._tokenizer)

    def answer(self, request: Request) -> Completion:
        """One request at a time.

        In a batch, CTranslate2 reads whatever exceeds the shortest prompt token by token,
        which costs more than batching saves.
        """
        prompt = prompt_tokens(self._tokenizer, request)
        if len(prompt) + request.max_tokens > self._context:
            raise ModelError(f"The prompt and its answer do not fit in the model's {self._context} tokens.")
        with _seeded:
            ctranslate2.set_random_seed(request.seed % SEED_COUNT)
            [result] = self._generator.generate_batch(
                [prompt],
                include_prompt_in_result=False,
                max_length=request.max_tokens,
                end_token=self._end_tokens,
                return_end_token=True,
                sampling_temperature=sampling.TEMPERATURE,
                sampling_topk=sampling.TOP_K,
                sampling_topp=sampling.TOP_P,
                repetition_penalty=sampling.REPETITION_PENALTY,
                no_repeat_ngram_size=sampling.NO_REPEAT_NGRAM_SIZE,
            )
        ids = result.sequences_ids[0]
        return Completion(
            text=(request.opening.rstrip(" ") + self._tokenizer.decode(ids)).strip(),
            cut_off=result.sequences[0][-1] not in self._end_tokens,
            prompt_tokens=len(prompt),
            completion_tokens=len(ids),
        )
