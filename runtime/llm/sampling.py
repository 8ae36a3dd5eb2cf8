"""How the embedded model picks its words."""

BATCH_SIZE = 1
"""Drafts are written one after another, so a larger batch only delays the first answer."""
TEMPERATURE = 0.65
TOP_K = 40
TOP_P = 0.95
REPETITION_PENALTY = 1.1
