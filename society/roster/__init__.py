"""Who is here: arriving, changing and leaving."""
