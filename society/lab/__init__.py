"""Running and measuring a world."""
