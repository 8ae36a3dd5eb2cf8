"""The `wunderland` command, which is also `manage.py`."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
    try:
        from django.conf import settings

        settings.INSTALLED_APPS  # noqa: B018 - Django would hide a settings error behind "Unknown command"
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
