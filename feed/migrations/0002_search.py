"""The full-text index, which each database builds in its own way."""

from django.db import migrations

CREATE = {
    "sqlite": "CREATE VIRTUAL TABLE feed_post_search USING fts5(text, tokenize='porter unicode61 remove_diacritics 2')",
    "postgresql": "CREATE INDEX feed_post_search ON feed_post USING gin (to_tsvector('english', text))",
}
DROP = {"sqlite": "DROP TABLE feed_post_search", "postgresql": "DROP INDEX feed_post_search"}


class Migration(migrations.Migration):
    dependencies = [("feed", "0001_initial")]
    operations = [
        migrations.RunPython(
            lambda apps, editor: editor.execute(CREATE[editor.connection.vendor]),
            lambda apps, editor: editor.execute(DROP[editor.connection.vendor]),
        )
    ]
