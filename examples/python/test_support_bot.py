"""Run with `pytest examples/python`."""

from .support_bot import build_request


def test_builder(cache_case):
    # This application never stores blocks as JSON text, so the cases that have any are skipped.
    cache_case.assert_conforms(build_request, never="raw")
