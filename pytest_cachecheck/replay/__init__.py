"""What recorded traffic costs, what it would cost otherwise, and a gate on the difference."""

from .options import Options
from .result import Result
from .running import replay

__all__ = ["Options", "Result", "replay"]
