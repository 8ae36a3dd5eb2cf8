"""Humans: users, sign-in, API tokens and credits."""
