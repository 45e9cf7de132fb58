"""The conformance suite: cases go into a builder, and what comes out is judged.

`builders` is the way in to any builder, and `suite` runs cases through one.
"""
