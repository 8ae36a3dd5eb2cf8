"""Run `simulate` in a temporary data folder, with the tests' scripted stand-in as the model.

    python -m benchmarks.simulation --citizens 200 --hours 24 --seed 1 --headlines 240

Every option but --headlines goes to `simulate`.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.scripted_model import scripted_model
from tests.scripted_news import write_feed

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--headlines", type=int, default=0, help="how many made-up news items to let in")
    options, passed_on = parser.parse_known_args()
    with TemporaryDirectory() as folder, scripted_model() as server:
        if options.headlines:
            passed_on += ["--news", str(write_feed(Path(folder, "headlines.json"), options.headlines))]
        environment = os.environ | {
            "WUNDERLAND_HOME": str(Path(folder, "home")),
            "WUNDERLAND_LLM": "compatible:scripted",
            "WUNDERLAND_LLM_BASE_URL": server.url,
            "WUNDERLAND_LLM_API_KEY": "",
            "DATABASE_URL": "",
        }
        started = time.monotonic()
        status = subprocess.call([sys.executable, MANAGE, "simulate", *passed_on], env=environment)
    used = os.times()
    cpu = used.children_user + used.children_system
    sys.stderr.write(f"{time.monotonic() - started:.0f} seconds, {cpu:.0f} of CPU\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
