from django.apps import AppConfig


class EnclavesConfig(AppConfig):
    name = "enclaves"

    def ready(self) -> None:
        from . import proposals  # noqa: F401 - registers its job
