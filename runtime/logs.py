"""Log lines, plain or as JSON, with every secret that is known or has a known shape taken out."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from functools import cache
from urllib.parse import unquote, urlsplit

from django.conf import settings

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|^SOLANA_RPC_URL$")
_SHAPES = r"(?<=://)[^/\s@]+(?=@)|\bwl_[\w-]{20,}|(?:(?<=Bearer )|(?<=/password/reset/)|(?<=/confirm/))\S+"
_SHORTEST = 8


@cache
def _secrets() -> re.Pattern[str]:
    known = {settings.SECRET_KEY, *(value for name, value in os.environ.items() if _SECRET_NAME.search(name))}
    for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
        known.add(unquote(urlsplit(os.environ.get(name, "")).password or ""))
    long_enough = sorted((value for value in known if len(value) >= _SHORTEST), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, long_enough), _SHAPES]))


def redacted(text: str) -> str:
    return _secrets().sub("[secret]", text)


class Plain(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


class Json(logging.Formatter):
    """One object on a line. A record's `fields` are added to it."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": redacted(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = redacted(self.formatException(record.exc_info))
        return json.dumps(line)
