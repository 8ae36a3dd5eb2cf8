"""Keeping a network running."""
