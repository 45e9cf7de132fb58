"""How requests relate to each other: which continues which, and what changed in between. No I/O."""
