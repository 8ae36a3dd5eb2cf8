"""Tools: a seed's router model asks, `gate` decides, and every call is on record. Start at `errands`."""
