from django.apps import AppConfig


class SocietyConfig(AppConfig):
    name = "society"

    def ready(self) -> None:
        from . import embedding, retention, samples, scheduler, signalling  # noqa: F401 - they register their jobs
        from .pages import live  # noqa: F401 - registers what sockets are sent
