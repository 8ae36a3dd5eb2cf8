"""Sample answers from a converted model with CTranslate2."""

import json
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from runtime.llm import sampling
from runtime.llm.base import Completion, ModelError, Request
from runtime.llm.chatml import load_tokenizer, prompt_tokens, special_tokens


class LoadedModel:
    """A converted model in memory. CTranslate2 queues calls from several threads."""

    def __init__(self, folder: Path) -> None:
        try:
            self._generator = ctranslate2.Generator(str(folder), compute_type="int8")
            self._tokenizer = load_tokenizer(folder)
            self._context: int = json.loads((folder / "config.json").read_bytes())["context_tokens"]
        except Exception as error:  # tokenizers raises the bare class
            raise ModelError(
                f"The model in {folder} cannot be loaded; delete that folder and start again."
            ) from error
        self._end_tokens = special_tokens(self._tokenizer)

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        if not requests:
            return []
        prompts = [self._prompt(request) for request in requests]
        results = self._generator.generate_batch(
            prompts,
            max_batch_size=sampling.BATCH_SIZE,
            include_prompt_in_result=False,
            max_length=max(request.max_tokens for request in requests),
            end_token=self._end_tokens,
            return_end_token=True,
            sampling_temperature=sampling.TEMPERATURE,
            sampling_topk=sampling.TOP_K,
            sampling_topp=sampling.TOP_P,
            repetition_penalty=sampling.REPETITION_PENALTY,
            no_repeat_ngram_size=sampling.NO_REPEAT_NGRAM_SIZE,
        )
        completions = []
        for request, prompt, result in zip(requests, prompts, results, strict=True):
            ids = result.sequences_ids[0][: request.max_tokens]
            completions.append(
                Completion(
                    text=(request.opening.rstrip(" ") + self._tokenizer.decode(ids)).strip(),
                    cut_off=self._tokenizer.id_to_token(ids[-1]) not in self._end_tokens,
                    prompt_tokens=len(prompt),
                    completion_tokens=len(ids),
                )
            )
        return completions

    def _prompt(self, request: Request) -> list[str]:
        prompt = prompt_tokens(self._tokenizer, request)
        if len(prompt) + request.max_tokens > self._context:
            raise ModelError(f"The prompt and its answer do not fit in the model's {self._context} tokens.")
        return prompt
