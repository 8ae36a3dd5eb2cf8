"""Time `import_personas` on generated files, each in a temporary data folder, and then import each again.

python -m benchmarks.personas --count 10000 --formats csv xlsx oasis
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"
TRAITS = ("honesty", "emotionality", "extraversion", "agreeableness", "conscientiousness", "openness")
WORDS = [
    *("curious", "patient", "blunt", "about", "the", "and", "never", "with", "old", "maps", "logic", "art"),
    *("writes", "gardens", "debate", "tides", "quiet", "ledgers", "bridges", "evening", "careful", "music"),
]


def words(rng: Random, count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count)).capitalize() + "."


def table(rng: Random, count: int) -> list[list[object]]:
    rows = [
        [f"Persona {n}", words(rng, 30), f"{rng.choice(WORDS)}, subject {n}"]
        + [rng.randint(11, 100) for _ in TRAITS]
        for n in range(count)
    ]
    return [["name", "bio", "topics", *TRAITS], *rows]


def write_csv(path: Path, rng: Random, count: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table(rng, count))


def write_xlsx(path: Path, rng: Random, count: int) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in table(rng, count):
        sheet.append(row)
    book.save(path)


def write_oasis(path: Path, rng: Random, count: int) -> None:
    """With 10,000 personas, this is close to the limit of 20 MB, and every trait must be estimated."""
    with path.open("w", encoding="utf-8") as file:
        for n in range(count):
            profile = {
                "realname": f"Persona {n}",
                "username": f"persona_{n}",
                "bio": words(rng, 30),
                "persona": words(rng, 265),
                "mbti": rng.choice(["INTJ", "ESFP", "ENFJ", "ISTP"]),
                "interested_topics": rng.sample(WORDS, 3),
            }
            file.write(("," if n else "[") + json.dumps(profile))
        file.write("]")


WRITERS = {"csv": write_csv, "xlsx": write_xlsx, "oasis": write_oasis}


def measure(folder: Path, *command: str) -> str:
    """The whole process, from the interpreter's start."""
    environment = os.environ | {
        "WUNDERLAND_HOME": str(folder / "home"),
        "WUNDERLAND_LLM": "none",
        "DATABASE_URL": "",
    }
    started = time.monotonic()
    with (folder / "reply.json").open("w") as reply, (folder / "log").open("w") as log:
        child = subprocess.Popen(
            [sys.executable, MANAGE, *command], env=environment, stdout=reply, stderr=log
        )
        _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit((folder / "log").read_text())
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds, cpu = time.monotonic() - started, used.ru_utime + used.ru_stime
    return f"{seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    options = parser.parse_args()
    for name in options.formats:
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            WRITERS[name](path := folder / "personas", Random(1), options.count)
            measure(folder, "init")
            for _ in range(2):
                cost = measure(folder, "import_personas", str(path), "--owner", "admin", "--json")
                reply = json.loads((folder / "reply.json").read_text())
                made = f"{reply['new']:,} new, {reply['existing']:,} existing"
                sys.stdout.write(f"{name}, {path.stat().st_size / 2**20:.1f} MB: {made}; {cost}\n")


if __name__ == "__main__":
    main()
