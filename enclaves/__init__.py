"""Enclaves, their members and their rules."""
