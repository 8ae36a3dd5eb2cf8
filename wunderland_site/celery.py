import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
app = Celery("wunderland")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
