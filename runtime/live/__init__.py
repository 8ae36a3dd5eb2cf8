"""Live events: rows written with the change they announce, fanned out to open pages."""
