"""The model that runs inside this process."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from runtime.llm.base import Completion, ModelError, Progress, Request

if TYPE_CHECKING:
    from runtime.llm.generation import LoadedModel


class EmbeddedModel:
    """A Llama-family chat model from the Hugging Face hub or a local folder."""

    url = ""
    free = True
    small = True
    calls_tools = False

    def __init__(self, source: str) -> None:
        self.name = f"embedded:{source}"
        self._source = source
        self._loaded: LoadedModel | None = None
        self._preparing = threading.Lock()

    def prepare(self, progress: Progress) -> None:
        # Imported here so that a site which never writes does not pay their memory.
        from runtime.llm.cache import converted_model
        from runtime.llm.generation import LoadedModel

        with self._preparing:
            if self._loaded is None:
                folder = converted_model(self._source, progress)
                progress("Loading the model.")
                self._loaded = LoadedModel(folder)

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        if self._loaded is None:
            raise ModelError("The model is not loaded yet.", retry=True)
        drafts = groupby(requests, key=lambda request: replace(request, opening=""))
        return [answer for _, candidates in drafts for answer in self._loaded.answer(list(candidates))]
