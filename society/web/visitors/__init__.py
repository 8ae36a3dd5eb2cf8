"""Pages for anyone, and for those who send signals."""
