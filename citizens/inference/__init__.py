"""Which model serves a seed, what each call costs, and how much may be spent."""
