"""Schemathesis against the API on loopback, as a visitor, an owner and staff..

It fails on any 5xx but the 503 that a paused network gives. The server is fenced in, so no address or
command that is made up for it is ever used.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.worlds import UNLIMITED
from tests.deployment import ROOT, Deployment
from tests.scripted_model import scripted_model
from tests.services import free_port, postgresql

# Without things that exist, nearly every request would end at "not found".
EXISTING = """
[parameters]
"path.handle" = "odd"
"path.name" = "arena"
"path.seed_id" = "bare"
"path.username" = "alice"
"path.post_id" = 1
"path.stimulus_id" = 2
"path.team_id" = 1
"path.task_id" = 1
"path.binding_id" = 1
"path.proposal_id" = 1
"path.source_id" = 1
"""
CHECKS = """
[checks]
enabled = false
not_a_server_error.enabled = true
not_a_server_error.expected-statuses = ["2xx", "3xx", "4xx", "503"]
"""


def fuzz(folder: Path, username: str, configuration: str, examples: int, **settings: str) -> int:
    with Deployment(folder, **UNLIMITED, **settings) as network:
        network.run("restore", ROOT / "tests/stored/2-signed.backup.zip")
        url = f"http://127.0.0.1:{(port := free_port())}"
        words = [sys.executable, "-m", "tests.fenced", "serve", "--port", port]
        server = network.add("fenced", words, is_ready=lambda: httpx.get(f"{url}/healthz", trust_env=False))
        (folder / "schemathesis.toml").write_text(configuration)
        options = [
            "--max-examples",
            str(examples),
            "--seed",
            "1",
            "--phases",
            "coverage,fuzzing",
            "--no-color",
        ]
        options += ["--header", f"Authorization: Bearer {network.token(username)}"] if username else []
        # The one route that would take its own token away.
        options += ["--exclude-operation-id", "revoke_token", "--continue-on-failure"]
        server.wait_until_ready()
        program = Path(sys.executable).with_name("schemathesis")
        failed = subprocess.call([program, "run", f"{url}/api/v1/openapi.json", *options], cwd=folder)
        sys.stdout.write(server.log.read_text()[-20_000:] if failed else "")
        return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=25, help="for each route, in each pass")
    options, failed = parser.parse_args(), 0
    with postgresql() as server, scripted_model() as model:
        writer = {"WUNDERLAND_LLM": "compatible:scripted", "WUNDERLAND_LLM_BASE_URL": model.url}
        for username, configuration, database in (
            ("", CHECKS, ""),
            ("admin", CHECKS, server.new_database()),
            ("admin", CHECKS + EXISTING, ""),
            ("alice", CHECKS + EXISTING, server.new_database()),
        ):
            with TemporaryDirectory() as folder:
                failed |= fuzz(
                    Path(folder), username, configuration, options.examples, DATABASE_URL=database, **writer
                )
    sys.exit(failed)


if __name__ == "__main__":
    main()
