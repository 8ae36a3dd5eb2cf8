import os
import sys

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
app = Celery("wunderland")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.setup_logging.connect
def _keep_djangos_logging(**_: object) -> None:
    """While this signal has a receiver, Celery sets up no handlers of its own."""


@signals.worker_init.connect
@signals.beat_init.connect
def _require_redis(**_: object) -> None:
    if app.conf.broker_url.startswith("memory:"):
        sys.exit("Celery's workers and beat need REDIS_URL. Without it, run `wunderland up`.")
