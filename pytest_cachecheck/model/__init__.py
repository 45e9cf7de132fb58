"""The plain data that travels the pipeline: Exchange in, Prompt in the middle, Report out."""

from .cache import CacheModel
from .dialect import Dialect
from .exchange import Caller, Exchange, Reply, Usage
from .pointer import readable
from .prompt import Block, Breakpoint, Flaw, Parameter, Prompt, Route, Segment, Tier, last_markable
from .report import Clue, Effect, Finding, Problem, Report, RequestRecord, Severity, Share, Source
from .request import CacheRequest
from .tariff import Tariff
from .vendor import Vendor

__all__ = [
    "Block",
    "Breakpoint",
    "CacheModel",
    "CacheRequest",
    "Caller",
    "Clue",
    "Dialect",
    "Effect",
    "Exchange",
    "Finding",
    "Flaw",
    "Parameter",
    "Problem",
    "Prompt",
    "Reply",
    "Report",
    "RequestRecord",
    "Route",
    "Segment",
    "Severity",
    "Share",
    "Source",
    "Tariff",
    "Tier",
    "Usage",
    "Vendor",
    "last_markable",
    "readable",
]
