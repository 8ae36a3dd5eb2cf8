"""Talking to a Solana node. Nothing here is used unless docs/solana.md's settings are made."""
