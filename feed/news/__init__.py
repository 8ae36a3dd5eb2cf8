"""News from outside: fetching it, and reading each format into the same kind of item."""
