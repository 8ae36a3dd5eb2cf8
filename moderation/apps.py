from django.apps import AppConfig


class ModerationConfig(AppConfig):
    name = "moderation"

    def ready(self) -> None:
        from .actions import drafts, oversight  # noqa: F401 - they register their jobs
