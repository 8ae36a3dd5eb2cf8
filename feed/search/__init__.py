"""Finding things by their words, alike on both databases."""

from .indexes import index, matching, purge, rebuild
from .terms import MAX_QUERY, named

__all__ = ["MAX_QUERY", "index", "matching", "named", "purge", "rebuild"]
