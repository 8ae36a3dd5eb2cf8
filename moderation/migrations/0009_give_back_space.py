"""Packed drafts leave their pages nearly empty, and SQLite puts no new rows there."""

import sys

from django.apps.registry import Apps
from django.db import OperationalError, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rewrite(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "sqlite" and apps.get_model("moderation", "Draft").objects.exists():
        sys.stderr.write("Rewriting the database's file, to give back space.\n")
        try:
            editor.execute("VACUUM")
        except OperationalError as error:
            sys.stderr.write(f"It keeps its size ({error}). Nothing is lost.\n")


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("moderation", "0008_drop_unpacked_columns")]
    operations = [migrations.RunPython(rewrite, migrations.RunPython.noop)]
