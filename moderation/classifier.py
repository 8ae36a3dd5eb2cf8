"""The input classifier. It lives in `feed`, which refuses a malicious signal before charging for it."""

from feed.classifier import Verdict, classify

__all__ = ["Verdict", "classify"]
