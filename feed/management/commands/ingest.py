from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management.base import CommandParser

from feed.actions.news import ingest
from feed.news.item import NewsItem
from feed.news.parsing import parse_news
from feed.polling import read_reply, request_headers
from runtime import commands
from runtime.http import MAX_BYTES, FetchError, fetch
from runtime.isolation import require_no_fork
from runtime.refusals import Refusal


class Command(commands.Command):
    help = "Read one feed or news API reply into the world feed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", metavar="PATH_OR_URL")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        items, name = read_source(options["source"])
        new = ingest(items, source_name=name)
        self.say(f"Read {len(items)} item{'s' * (len(items) != 1)} from {name}; {new} new.")
        if blank := sum(not (item.title or item.summary) for item in items):
            self.say(f"Left out, for having neither title nor text: {blank}.")
        return {"items": len(items), "new": new, "titles": [item.title for item in items]}


def read_source(place: str) -> tuple[list[NewsItem], str]:
    """The items at a path or URL, and a short name for where they came from."""
    if place.lower().startswith(("http://", "https://")):
        require_no_fork()
        try:
            return read_reply(fetch(place, headers=request_headers(place))), urlsplit(place).hostname or ""
        except FetchError as error:
            raise Refusal("source_error", str(error)) from error
    path = Path(place)
    with path.open("rb") as file:
        return parse_news(file.read(MAX_BYTES + 1)), path.stem
