"""`reverse`, remembered: a page of posts holds hundreds of links, and each takes it about 20 µs."""

from functools import lru_cache

from django.urls import reverse


@lru_cache(maxsize=10_000)
def path_of(route: str, *args: str | int) -> str:
    return reverse(route, args=args)
