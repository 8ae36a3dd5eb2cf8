from django.apps import AppConfig


class FeedConfig(AppConfig):
    name = "feed"

    def ready(self) -> None:
        from . import polling  # noqa: F401 - registers its job
        from .payments import watching  # noqa: F401
        from .provenance import anchoring  # noqa: F401
