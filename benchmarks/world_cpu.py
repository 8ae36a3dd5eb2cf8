"""The CPU that `/world` costs a visitor's server, against an empty Django view, all through Daphne.

The empty view is served twice: by a project as `startproject` makes it, and within Wunderland's own stack.
The network lives meanwhile, in another process, so that posts, counts and moods keep changing.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.worlds import cpu_seconds, report, world
from tests.scripted_model import scripted_model
from tests.services import free_port

EMPTY_VIEW = """
from django.http import HttpResponse
from django.urls import path
urlpatterns.insert(0, path("empty", lambda request: HttpResponse()))
"""
OURS = f"""
from wunderland_site.asgi import application
from wunderland_site.urls import urlpatterns
{EMPTY_VIEW}"""
ROUNDS, REQUESTS = 10, 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citizens", type=int, default=1000)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary, scripted_model() as model:
        folder, writer = (
            Path(temporary),
            {"WUNDERLAND_LLM": "compatible:m", "WUNDERLAND_LLM_BASE_URL": model.url},
        )
        subprocess.run([sys.executable, "-m", "django", "startproject", "stock", folder], check=True)
        (folder / "ours.py").write_text(OURS)
        for name, more in (("urls", EMPTY_VIEW), ("settings", "\nDEBUG, ALLOWED_HOSTS = False, ['*']")):
            (path := folder / "stock" / f"{name}.py").write_text(path.read_text() + more)
        with world(folder / "home", options.citizens, 2000, PYTHONPATH=temporary, **writer) as network:
            network.site("up").wait_until_ready()
            servers = {}
            for name, settings in (("stock.asgi", "stock.settings"), ("ours", "wunderland_site.settings")):
                url = f"http://127.0.0.1:{(port := free_port())}"
                daphne = [sys.executable, "-m", "daphne", "-v", "0", "-p", port, f"{name}:application"]
                server = network.add("daphne", ["env", f"DJANGO_SETTINGS_MODULE={settings}", *daphne])
                http = network.enter_context(httpx.Client(base_url=url, trust_env=False))
                server.is_ready = lambda http=http: http.get("/empty").is_success
                servers[name] = server.wait_until_ready().running.pid, http
            cases = {
                "stock_empty": (*servers["stock.asgi"], "/empty", "gzip"),
                "own_empty": (*servers["ours"], "/empty", "gzip"),
                "world": (*servers["ours"], "/world", "identity"),
                "world_gzip": (*servers["ours"], "/world", "gzip"),
            }
            spent = dict.fromkeys(cases, 0.0)
            for timed in range(ROUNDS + 1):
                for name, (pid, http, address, encoding) in cases.items():
                    before = cpu_seconds(pid)
                    for _ in range(REQUESTS):
                        http.get(address, headers={"Accept-Encoding": encoding}).raise_for_status()
                    spent[name] += (cpu_seconds(pid) - before) * bool(timed)
    for name, seconds in spent.items():
        ratios = {f"times_{base}": round(seconds / spent[base], 2) for base in ("stock_empty", "own_empty")}
        report(case=name, cpu_ms=round(seconds * 1000 / ROUNDS / REQUESTS, 2), **ratios)


if __name__ == "__main__":
    main()
