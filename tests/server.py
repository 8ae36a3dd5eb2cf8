"""The product as a user runs it: `manage.py` in a process of its own, on a data folder of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from runtime.llm.providers import VARIABLES

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def environment(home, **settings):
    left_out = ("DJANGO_SETTINGS_MODULE", "WUNDERLAND_LLM_API_KEY", *VARIABLES)
    inherited = {name: value for name, value in os.environ.items() if name not in left_out}
    return {
        **inherited,
        "WUNDERLAND_HOME": str(home),
        "WUNDERLAND_NEWS": "off",
        "WUNDERLAND_LLM": "none",
        **settings,
    }


def command(home, *words, **settings):
    return subprocess.run(
        [*MANAGE, *words], env=environment(home, **settings), capture_output=True, text=True
    )


@dataclass
class Running:
    process: subprocess.Popen
    url: str
    said: str
    http: httpx.Client


@contextmanager
def up(home, **settings):
    arguments = [*MANAGE, "up", "--port", "0"]
    with subprocess.Popen(
        arguments, env=environment(home, **settings), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            said = ""
            while "Ctrl-C" not in said:
                said += (line := process.stdout.readline())
                assert line, f"`up` ended early: {said}"
            url = re.search(r"(http://\S+)/world", said)[1]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                yield Running(process, url, said, http)
        finally:
            process.terminate()


def eventually(look, seconds=120):
    """The first true thing that `look` returns."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.3)
    return found
