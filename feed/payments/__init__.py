"""Signals paid in SOL. Money becomes credits, and credits pay for the signal, so a refund is in credits."""
