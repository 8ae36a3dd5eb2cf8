"""Reading, voting and reacting: arithmetic only, never a model call."""
