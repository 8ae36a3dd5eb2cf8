"""The model that runs on this machine, on llama.cpp."""

import json
import logging
import os
import re
import secrets
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from runtime.http import FetchError, begin
from runtime.llm import cache, compatible, llama_server, machine, tool_choice
from runtime.llm.base import SMALL_PARAMETERS, Completion, Message, ModelError, Progress, Refused, Request
from runtime.llm.batch import Batch
from runtime.llm.faults import body_of

logger = logging.getLogger(__name__)

SAMPLING = {"temperature": 0.35, "min_p": 0.1, "top_k": 40, "top_p": 1.0}
SMALL_SAMPLING = {"temperature": 0.65, "min_p": 0.0, "top_k": 40, "top_p": 0.95, "repeat_penalty": 1.1}
TIMEOUT_SECONDS = 500
TUNING = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", "GOMP_SPINCOUNT": "2000"}
"""Huge pages halve the loading time. On a busy machine, threads that spin for each other barely advance."""
TEMPLATE_TOKENS = 64
LARGE_FILE = 10**9
_CONTROL_TOKEN = re.compile(r"\s*[<\[].*[A-Za-z].*[>\]]\s*")
_SMALL_BY_NAME = re.compile(r"(?<![\d.])(?:\d{2,3}m|0\.\d+b)(?![a-z])", re.I)


class EmbeddedModel:
    """A chat model from the Hugging Face hub, a folder or a GGUF file."""

    url = ""
    free = True

    def __init__(self, source: str) -> None:
        self.name, self.source = f"embedded:{source}", source
        self.small = bool(_SMALL_BY_NAME.search(Path(source).name))
        """A guess until it is loaded."""
        self._server: _Server | None = None
        self._preparing = threading.Lock()

    @property
    def calls_tools(self) -> bool:
        return not self.small

    def prepare(self, progress: Progress) -> None:
        with self._preparing:
            if self._server is None or self._server.child.poll() is not None:
                file = cache.model_file(self.source, progress)
                progress("Loading the model.")
                self._server = _Server(file)
                self.small = self._server.parameters < SMALL_PARAMETERS

    def complete(self, requests: Sequence[Request]) -> list[Completion]:
        if self._server is None:
            raise ModelError("The model is not loaded yet.", retry=True)
        return [self._answer(self._server, request) for request in requests]

    def _answer(self, server: "_Server", request: Request) -> Completion:
        functions = request.functions
        request = tool_choice.put(request) if functions else request
        messages = [replace(each, content=server.as_text(each.content)) for each in request.messages]
        if "/system_override" in server.template:
            # Without these SmolLM3 reasons aloud, and puts today's date before the part that is cached.
            told = messages.pop(0).content if messages[0].role == "system" else ""
            messages.insert(0, Message("system", f"{told} /no_think /system_override"))
        if opening := server.as_text(request.opening.rstrip(" ")):
            messages.append(Message("assistant", opening))
        body = compatible.body_for(replace(request, messages=tuple(messages)))
        body |= SMALL_SAMPLING if self.small else SAMPLING
        body |= {"seed": request.seed % (2**32 - 1), "chat_template_kwargs": {"enable_thinking": False}}
        if request.odds:  # so that its words agree with them
            body["temperature"] = 0
        if functions:
            body["response_format"] = tool_choice.answer_format(functions)
        if request.avoid:
            body["grammar"] = _starting_with_none_of(request.avoid)
        tokens = server.count(messages) + request.max_tokens
        reply = server.ask("/v1/chat/completions", body, tokens=tokens)
        if (answer := compatible.completion_in(reply, request)) is None:
            raise ModelError("The embedded model gave no answer.", retry=True)
        return tool_choice.read(answer) if functions else answer


class _Server:
    def __init__(self, file: Path) -> None:
        self._key, self._batch = secrets.token_urlsafe(), Batch()
        size = file.stat().st_size
        threads = machine.threads() if size > LARGE_FILE else max(1, machine.threads() // 2)
        # A citizen's fixed prompt takes about a hundredth of the model's size.
        given = {"file": str(file), "key": self._key, "threads": threads}
        given["cache_mib"] = min(size // 3, 2**30) >> 20
        with TemporaryFile() as log:
            self.child = subprocess.Popen(
                [sys.executable, "-P", llama_server.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env={**TUNING, **os.environ},
            )
            assert self.child.stdin and self.child.stdout
            print(json.dumps(given), file=self.child.stdin, flush=True)
            self._address = self.child.stdout.readline().strip()
            if not self._address.startswith("http://"):
                self.child.communicate()
                log.seek(0)
                logger.info("llama.cpp said: %s", log.read()[-2000:].decode(errors="replace"))
                raise _not_loaded(file, self.child.returncode)
        self.template: str = self.ask("/props")["chat_template"]
        self.parameters: int = self.ask("/v1/models")["data"][0]["meta"]["n_params"]

    def ask(self, path: str, body: object = None, *, tokens: int = 0) -> dict[str, Any]:
        """With `tokens`, it is work for the model, which waits for its place in the batch."""
        headers, method = {"Authorization": f"Bearer {self._key}"}, "GET" if body is None else "POST"
        send = partial(
            begin, self._address + path, method=method, headers=headers, json=body, timeout=TIMEOUT_SECONDS
        )
        try:
            reply = self._batch.run(tokens, send) if tokens else send().result()
        except FetchError:
            self.child.kill()
            self.child.wait()
            raise ModelError("The embedded model stopped, and will be loaded again.", retry=True) from None
        answer = body_of(reply)
        if (error := answer.get("error")) and error.get("type") == "exceed_context_size_error":
            raise Refused(f"The prompt and its answer do not fit in the model's {error.get('n_ctx')} tokens.")
        if error:
            raise Refused(f"The embedded model refused the request: {str(error.get('message'))[:200]}")
        return answer

    def count(self, messages: Sequence[Message]) -> int:
        """Their tokens, with room for what the chat template adds."""
        text = "\n".join(each.content for each in messages)
        return len(self.ask("/tokenize", {"content": text})["tokens"]) + TEMPLATE_TOKENS + 8 * len(messages)

    def as_text(self, text: str) -> str:
        """With a space in whatever would be read as one of this model's control tokens."""
        text = text.encode(errors="replace").decode()
        if "<" in text or "[" in text:
            for token in self.ask("/tokenize", {"content": text, "with_pieces": True})["tokens"]:
                if isinstance(piece := token["piece"], str) and _CONTROL_TOKEN.fullmatch(piece):
                    text = text.replace(piece := piece.strip(), f"{piece[0]} {piece[1:]}")
        return text


def _starting_with_none_of(openings: Sequence[str]) -> str:
    """A grammar for llama.cpp, which costs nothing to read, and is obeyed where an instruction is not."""

    def differing(rests: set[str]) -> str:
        firsts = sorted({rest[0] for rest in rests})
        ways = ["[^" + "".join(f"\\U{ord(first):08x}" for first in firsts) + "]"]
        for first in firsts:
            if "" not in (further := {rest[1:] for rest in rests if rest[0] == first}):
                ways.append(f"[\\U{ord(first):08x}] {differing(further)}")
        return f"({' | '.join(ways)})"

    return f"root ::= {differing({*openings, ' ', chr(10)})} .*"


def _not_loaded(file: Path, status: int) -> ModelError:
    if status == -9:
        return ModelError(
            "There is too little memory to load the model; choose a smaller one, such as embedded:small."
        )
    if status == -4:
        return ModelError(
            "This processor lacks the instructions (AVX2) for an embedded model; use a model on a server."
        )
    return ModelError(f"{file} is not a whole GGUF model that llama.cpp knows; delete it, or name another.")
