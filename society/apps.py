from django.apps import AppConfig
from django.conf import settings


class SocietyConfig(AppConfig):
    name = "society"

    def ready(self) -> None:
        from . import embedding, retention, samples, scheduler, signalling  # noqa: F401 - they register their jobs
        from .bindings import jobs as binding_jobs  # noqa: F401
        from .pages import live  # noqa: F401 - registers what sockets are sent
        from .teams import jobs as team_jobs  # noqa: F401
        from .tools import jobs as tool_jobs  # noqa: F401

        if settings.REDIS_URL:
            from . import cluster

            cluster.join()
