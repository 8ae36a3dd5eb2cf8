"""Both databases index words that `feed.search` has split, and those of stimuli too."""

from importlib import import_module
from typing import Any

from django.db import migrations

from feed import search

TABLES = ("feed_post_search", "feed_stimulus_search")
CREATE = {
    "sqlite": ["CREATE VIRTUAL TABLE {0} USING fts5(text, tokenize='porter ascii')"],
    "postgresql": [
        "CREATE TABLE {0} (rowid bigint PRIMARY KEY, text tsvector NOT NULL)",
        "CREATE INDEX {0}_words ON {0} USING gin (text)",
    ],
}
first = import_module("feed.migrations.0002_search")
second = import_module("feed.migrations.0006_search_alike")


def forwards(apps: Any, editor: Any) -> None:
    editor.execute(first.DROP[editor.connection.vendor])
    for table in TABLES:
        for statement in CREATE[editor.connection.vendor]:
            editor.execute(statement.format(table))
    search.rebuild()


def backwards(apps: Any, editor: Any) -> None:
    for table in TABLES:
        editor.execute(f"DROP TABLE {table}")
    editor.execute(first.CREATE[editor.connection.vendor])
    if editor.connection.vendor == "sqlite":
        editor.execute("INSERT INTO feed_post_search (rowid, text) SELECT id, text FROM feed_post")
    else:
        editor.execute(second.CREATE, None)


class Migration(migrations.Migration):
    dependencies = [("feed", "0007_indexes_for_large_worlds")]
    operations = [migrations.RunPython(forwards, backwards)]
