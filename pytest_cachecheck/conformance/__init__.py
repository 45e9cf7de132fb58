"""The conformance suite: cases go into a builder, and what comes out is judged. Start at `suite`."""
