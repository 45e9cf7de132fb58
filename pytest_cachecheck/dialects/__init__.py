"""Exchange -> Prompt. This package alone knows how each API spells a request and its response."""

from .assembly import parse
from .markers import strip_markers
from .messages import parse_answer
from .routing import (
    DIALECTS,
    address_of,
    deployment_of,
    history_of,
    is_bare_request,
    is_model_request,
    may_hold_request,
    mentioned_endpoints,
    model_named_in,
    names_model_endpoint,
    route,
    route_of_model,
)
from .stored import StoredResponses
from .threads import Threads

__all__ = [
    "DIALECTS",
    "StoredResponses",
    "Threads",
    "address_of",
    "deployment_of",
    "history_of",
    "is_bare_request",
    "is_model_request",
    "may_hold_request",
    "mentioned_endpoints",
    "model_named_in",
    "names_model_endpoint",
    "parse",
    "parse_answer",
    "route",
    "route_of_model",
    "strip_markers",
]
