"""Where the manual has a builder get the exception by which it skips a case."""

from ..builders import Unsupported

__all__ = ["Unsupported"]
