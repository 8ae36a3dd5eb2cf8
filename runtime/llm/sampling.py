"""How the embedded model picks its words."""

TEMPERATURE = 0.65
TOP_K = 40
TOP_P = 0.95
REPETITION_PENALTY = 1.1
