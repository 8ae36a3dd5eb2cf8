"""Copies of a world that can reach nothing outside but their model."""
