"""Reports to render."""

from pytest_cachecheck.model import Finding, Report, RequestRecord, Usage

SECRET = "the launch code"


def finding(**fields):
    defaults = {
        "rule": "too-many-breakpoints",
        "severity": "error",
        "effect": "rejected",
        "file": "tapes/chat.yaml",
        "line": 212,
        "request": 2,
        "pointer": "/messages/4/content/0/cache_control",
        "message": "5 breakpoints, the provider allows 4",
        "fix": "copy a message before marking it",
        "quotes": (("request 3", SECRET),),
    }
    return Finding(**defaults | fields)


def report(*findings, **fields):
    record = RequestRecord("tapes/chat.yaml", 0, 2, "claude-sonnet-4-6", 3, Usage(3, 0, 5169))
    return Report(**{"findings": list(findings), "requests": [record], "files": 1} | fields)
