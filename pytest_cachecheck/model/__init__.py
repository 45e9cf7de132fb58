"""The plain data that travels the pipeline: Exchange in, Prompt in the middle, Report out."""

from .exchange import Caller, Exchange, Reply, Usage
from .pointer import readable
from .prompt import Block, Breakpoint, Flaw, Parameter, Prompt, Route, Segment, Tier, last_markable
from .report import Effect, Finding, Problem, Report, RequestRecord, Severity

__all__ = [
    "Block",
    "Breakpoint",
    "Caller",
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
    "Tier",
    "Usage",
    "last_markable",
    "readable",
]
