"""llama.cpp's server, as a child process: a model that crashes takes nothing else with it.

It reads its settings as one line of JSON, prints its loopback address, and ends when its input is closed.
"""

import json
import os
import signal
import sys

PLACES = 4
"""Requests that are answered as one batch."""
CONTEXT_TOKENS = 4096
"""For all places together."""


def main() -> None:
    given = json.loads(sys.stdin.readline())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which may still want an answer
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.api_keys = given["file"], [given["key"]]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = given["threads"]
    params.n_parallel, params.n_ctx, params.kv_unified = PLACES, CONTEXT_TOKENS, True
    params.cache_ram_mib = given["cache_mib"]
    # A request can be broken off, or join the others, only between two steps of this many tokens.
    params.n_batch = params.n_ubatch = min(128, 32 * max(1, given["threads"] // 2))
    # The weights are rearranged for the CPU's vector instructions, so mapping them too would double them.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity, params.n_threads_http = 1, 4 * PLACES
    server = xllamacpp.Server(params)
    sys.stdout.write(f"{server.listening_address}\n")
    sys.stdout.flush()
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
