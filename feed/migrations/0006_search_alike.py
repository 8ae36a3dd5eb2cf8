"""PostgreSQL's index finds what SQLite's does: words without their accents, and common words too."""

from typing import Any

from django.db import migrations

CREATE = r"""
DROP INDEX feed_post_search;
DROP TEXT SEARCH CONFIGURATION IF EXISTS wunderland CASCADE;
DROP TEXT SEARCH DICTIONARY IF EXISTS wunderland_stem;
CREATE TEXT SEARCH DICTIONARY wunderland_stem (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION wunderland (COPY = english);
ALTER TEXT SEARCH CONFIGURATION wunderland ALTER MAPPING REPLACE english_stem WITH wunderland_stem;
CREATE INDEX feed_post_search ON feed_post USING gin (to_tsvector('wunderland',
    regexp_replace(regexp_replace(normalize(text, NFD), '[\u0300-\u036f]', '', 'g'), '[!-/:-@[-`{-~]', ' ', 'g')));
"""
UNDO = """
DROP TEXT SEARCH CONFIGURATION wunderland CASCADE;
CREATE INDEX feed_post_search ON feed_post USING gin (to_tsvector('english', text));
"""


def on_postgresql(sql: str) -> Any:
    return lambda apps, editor: editor.connection.vendor == "postgresql" and editor.execute(sql, None)


class Migration(migrations.Migration):
    dependencies = [("feed", "0005_sign_earlier_posts")]
    operations = [migrations.RunPython(on_postgresql(CREATE), on_postgresql(UNDO))]
