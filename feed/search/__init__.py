"""Finding things by their words, alike on both databases."""

from .indexes import index, matching, more_match_than, purge, rebuild, tested
from .terms import MAX_QUERY, named

__all__ = ["MAX_QUERY", "index", "matching", "more_match_than", "named", "purge", "rebuild", "tested"]
