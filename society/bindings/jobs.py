from . import answering, delivery  # noqa: F401
