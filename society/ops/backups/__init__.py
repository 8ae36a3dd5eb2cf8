"""A whole world in one zip file that either database can take in. docs/operations.md has the format."""
