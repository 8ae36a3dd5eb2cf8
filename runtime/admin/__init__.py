"""What every app's admin is built from, and the admin of jobs, events and statuses."""

from . import work  # noqa: F401 - registers its models
