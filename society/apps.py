from django.apps import AppConfig
from django.conf import settings


class SocietyConfig(AppConfig):
    name = "society"

    def ready(self) -> None:
        from . import wiring  # noqa: F401
        from .web import staff  # noqa: F401 - registers the admin
        from .web.visitors import live  # noqa: F401 - registers what sockets are sent

        if settings.REDIS_URL:
            from .ops import cluster

            cluster.join()
