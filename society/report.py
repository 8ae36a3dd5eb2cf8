"""`society.report.measure` is part of the Python API."""

from .lab.report import measure

__all__ = ["measure"]
