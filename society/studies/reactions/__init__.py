"""Trying texts on the same citizens, each in a fork of its own."""
