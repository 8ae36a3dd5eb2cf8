"""Signed, chained and anchored posts. docs/provenance.md specifies the formats."""
