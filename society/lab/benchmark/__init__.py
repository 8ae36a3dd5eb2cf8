"""`wunderland benchmark`: the real code on a generated world, in a temporary database."""
