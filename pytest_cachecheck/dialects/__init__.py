"""Exchange -> Prompt. This package alone knows how each API spells a request."""

from .assembly import parse
from .markers import strip_markers
from .messages import parse_answer
from .routing import is_model_request, names_model_endpoint, route
from .threads import Threads

__all__ = ["Threads", "is_model_request", "names_model_endpoint", "parse", "parse_answer", "route", "strip_markers"]
