"""Runs the rules over traffic and makes a Report. The idle plugin imports this package, so it loads nothing."""
