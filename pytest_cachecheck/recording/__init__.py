"""Keeps credentials out of what is stored: vcrpy's cassettes, and the fake provider's logs."""
