"""The ways in which a file or a reply can fail to be news."""

from runtime.refusals import Refusal

from .text import shorten

MAX_ITEMS = 5_000


def not_a_feed(
    reason: str = "it is not RSS, Atom, JSON Feed or a reply from a known news service",
) -> Refusal:
    return Refusal("not_a_feed", f"This cannot be read as a feed: {reason}.")


def too_deep() -> Refusal:
    return not_a_feed("it is nested too deeply")


def too_many_items() -> Refusal:
    return Refusal("feed_too_large", f"The feed has more than {MAX_ITEMS:,} items.")


def too_many_categories(limit: int) -> Refusal:
    return Refusal("feed_too_large", f"The feed, or one of its items, has more than {limit:,} categories.")


def source_error(source: str, complaint: str) -> Refusal:
    return Refusal("source_error", f"{source} answered with an error: {shorten(complaint, 200).rstrip('.')}.")
