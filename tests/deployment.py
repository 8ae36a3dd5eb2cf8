"""A network as real processes: `up` alone, or a cluster started as docs/deployment.md says."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.server import MANAGE, command, environment
from tests.services import Process, free_port

ROOT = Path(MANAGE[1]).parent
CELERY = [sys.executable, "-m", "celery", "--app", "wunderland_site"]


class Deployment(ExitStack):
    def __init__(self, home, logs=None, **settings):
        super().__init__()
        self.home, self.logs, self.settings = Path(home), Path(logs or home), settings
        self.processes, self.urls = {}, []

    def run(self, *words):
        done = command(self.home, *map(str, words), "--json", **self.settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def python(self, code):
        """Run code in a process with Django set up, and return what it leaves in `result`."""
        script = f"import django, json; django.setup(); result = None\n{code}\nprint(json.dumps(result))"
        done = subprocess.run(
            [sys.executable, "-c", script], **self._options(), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def token(self, username="admin"):
        return command(self.home, "createtoken", username, **self.settings).stdout.split()[-1]

    def client(self, token=None, site=0, timeout=60):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.enter_context(
            httpx.Client(base_url=self.urls[site], headers=headers, timeout=timeout, trust_env=False)
        )

    def site(self, how="serve"):
        """`how` is `up`, `serve`, or `daphne` for Daphne's own command."""
        self.urls.append(url := f"http://127.0.0.1:{(port := free_port())}")
        daphne = [sys.executable, "-m", "daphne", "-v", "0", "-p", port, "wunderland_site.asgi:application"]
        words = daphne if how == "daphne" else [*MANAGE, how, "--port", port]
        return self.add(how, words, is_ready=lambda: httpx.get(f"{url}/healthz", trust_env=False).is_success)

    def worker(self, *queues, concurrency=1):
        chosen = ["--queues", ",".join(queues)] if queues else []
        return self.add("worker", [*CELERY, "worker", *chosen, "--concurrency", concurrency])

    def beat(self):
        return self.add("beat", [*CELERY, "beat"])

    def add(self, kind, words, **options):
        name = f"{kind}-{len(self.processes) + 1}"
        self.processes[name] = Process(words, self.logs / f"{name}.log", **self._options(), **options)
        return self.enter_context(self.processes[name])

    def wait_until_ready(self):
        for process in self.processes.values():
            process.wait_until_ready()

    def _options(self):
        settings = {**self.settings, "DJANGO_SETTINGS_MODULE": "wunderland_site.settings"}
        return {"env": environment(self.home, **settings), "cwd": ROOT}
