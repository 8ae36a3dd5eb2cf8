"""Serving HTTP: the handler, the server round it, and the limits on what a client may ask."""
