"""The time and memory that `verify` takes on 100,000 posts, in the database and in an export."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.personas import measure
from benchmarks.worlds import report, world


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=100_000)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        network = world(folder / "home", 1000, options.posts)
        measure(folder, "migrate", "feed", "0004")
        report(upgrade_that_signs_them=measure(folder, "init"))
        network.run("export", folder / "export")
        for name, place in (("database", []), ("export", [str(folder / "export")])):
            report(
                verify=name,
                cost=measure(folder, "verify", *place),
                said=(folder / "reply.json").read_text().strip(),
            )


if __name__ == "__main__":
    main()
