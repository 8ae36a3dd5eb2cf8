"""Sample answers from a converted model with CTranslate2."""

import ctypes
import json
import logging
import os
import platform
import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import ctranslate2

from runtime.llm import sampling
from runtime.llm.base import Completion, Message, ModelError, Refused, Request
from runtime.llm.chatml import load_tokenizer, prompt_tokens, special_tokens

logger = logging.getLogger(__name__)

THREADS = max(1, min(4, (os.cpu_count() or 1) // 2))
"""Half the machine at most, so that pages stay quick while a citizen writes."""
SEED_COUNT = 2**32 - 1
BATCH_TOKENS = 1600
"""Each token of each candidate holds about a quarter of a megabyte while the default model writes."""
_M_MMAP_THRESHOLD = -3

# CTranslate2 has one random seed for the whole process.
_seeded = threading.Lock()


class LoadedModel:
    """A converted model in memory."""

    def __init__(self, folder: Path) -> None:
        _keep_large_blocks_off_the_heap()
        try:
            self._generator = ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=THREADS)
            self._tokenizer = load_tokenizer(folder)
            self._context: int = json.loads((folder / "config.json").read_bytes())["context_tokens"]
        except Exception as error:  # tokenizers raises the bare class
            raise ModelError(
                f"The model in {folder} cannot be loaded; delete that folder and start again."
            ) from error
        self._end_tokens = special_tokens(self._tokenizer)
        if self._babbles():
            logger.warning(
                "The model cannot write in int8, so it runs in float32, with four times the memory."
            )
            del self._generator
            self._generator = ctranslate2.Generator(
                str(folder), compute_type="float32", intra_threads=THREADS
            )

    def _babbles(self) -> bool:
        """Activations are rounded to int8 too, which leaves SmolLM2-1.7B repeating one token."""
        prompt = prompt_tokens(self._tokenizer, Request((Message("user", "What is a tram?"),), 4))
        [result] = self._generator.generate_batch(
            [prompt], min_length=4, max_length=4, include_prompt_in_result=False
        )
        return len(set(result.sequences_ids[0])) == 1

    def answer(self, candidates: Sequence[Request]) -> list[Completion]:
        """Answer requests that differ only in their opening, reading their prompt once for all."""
        first = candidates[0]
        prompts = [prompt_tokens(self._tokenizer, request) for request in candidates]
        length = max(map(len, prompts)) + first.max_tokens
        if length > self._context:
            raise Refused(f"The prompt and its answer do not fit in the model's {self._context} tokens.")
        room = max(1, BATCH_TOKENS // length)
        if len(candidates) > room:
            later = [replace(request, seed=request.seed + 1) for request in candidates[room:]]
            return self.answer(candidates[:room]) + self.answer(later)
        common = takewhile(lambda tokens: len(set(tokens)) == 1, zip(*prompts, strict=False))
        # Given fewer than two start tokens, CTranslate2 returns the longer openings as if it wrote them.
        shared = len(list(common)) - 2
        with _seeded:
            ctranslate2.set_random_seed(first.seed % SEED_COUNT)
            results = self._generator.generate_batch(
                [prompt[shared:] for prompt in prompts],
                static_prompt=prompts[0][:shared],
                cache_static_prompt=False,  # that cache is never emptied
                include_prompt_in_result=False,
                max_length=first.max_tokens,
                end_token=self._end_tokens,
                return_end_token=True,
                sampling_temperature=sampling.TEMPERATURE,
                sampling_topk=sampling.TOP_K,
                sampling_topp=sampling.TOP_P,
                repetition_penalty=sampling.REPETITION_PENALTY,
            )
        completions = []
        for request, prompt, result in zip(candidates, prompts, results, strict=True):
            ids = result.sequences_ids[0]
            text = (request.opening.rstrip(" ") + self._tokenizer.decode(ids)).strip()
            cut_off = result.sequences[0][-1] not in self._end_tokens
            completions.append(Completion(text, cut_off, len(prompt), len(ids)))
        return completions


def _keep_large_blocks_off_the_heap() -> None:
    """The attention cache moves to larger blocks at every token, leaving holes that glibc never returns.

    Mapping those blocks saves 400 MB at the peak and 700 MB at rest, and costs up to a third more time.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)
