import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
app = Celery("wunderland")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.setup_logging.connect
def _keep_djangos_logging(**_: object) -> None:
    """While this signal has a receiver, Celery sets up no handlers of its own."""
