"""Settings, URLs, ASGI, Celery and the entry point. No rules live here."""

from .celery import app as celery_app

__all__ = ["celery_app"]
