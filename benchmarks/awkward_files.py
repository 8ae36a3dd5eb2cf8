"""CPU time to read or refuse files of shapes that tempt a reader into quadratic work, at two sizes."""

import os
import sys
import time
from collections.abc import Callable

import django


def _rss(item: str, times: int = 1) -> bytes:
    return f'<rss version="2.0"><channel>{f"<item>{item}</item>" * times}</channel></rss>'.encode()


def _table(size: int) -> bytes:
    header = ",".join(["name", *(f"c{number}" for number in range(20_000 * size))])
    return "\n".join([header, *(f"P{number},x" for number in range(1_000 * size))]).encode()


def _categories(count: int) -> str:
    return "".join(f"<category>{number}</category>" for number in range(count))


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
    django.setup()
    from citizens.personas.reading import read_personas
    from feed.news.parsing import parse_news
    from runtime.refusals import Refusal

    deep = f"<description><![CDATA[{'<div>' * 9_000}]]></description>"
    cases: dict[str, tuple[Callable[[bytes], object], Callable[[int], bytes]]] = {
        "20,000 columns, 1,000 short rows": (read_personas, _table),
        "20 items of 9,000 nested divs": (parse_news, lambda size: _rss(deep, 20 * size)),
        "20 items of 500 categories": (parse_news, lambda size: _rss(_categories(500), 20 * size)),
        "An item of 60,000 categories": (parse_news, lambda size: _rss(_categories(60_000 * size))),
    }
    for size in (1, 2):
        for name, (read, make) in cases.items():
            data, outcome, start = make(size), "read", time.process_time()
            try:
                read(data)
            except Refusal:
                outcome = "refused"
            sys.stdout.write(f"{name}, {size}x: {outcome} in {time.process_time() - start:.2f} s\n")


if __name__ == "__main__":
    main()
