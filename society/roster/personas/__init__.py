"""Importing persona files as seeds and citizens, and exporting a seed."""
