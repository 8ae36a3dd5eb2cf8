from . import working  # noqa: F401 - it registers its job
