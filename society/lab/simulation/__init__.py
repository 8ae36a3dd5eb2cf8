"""A whole society, run by the real scheduler on a virtual clock."""
