"""Experiments, forks and reactions: work on worlds other than this one, each in a process of its own."""
