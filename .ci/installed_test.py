"""A new user's first tests. .ci/run copies them out of the checkout, to run against each kind of install."""

import sys
from pathlib import Path

import pytest

import pytest_cachecheck
from pytest_cachecheck import assert_cacheable, place_breakpoints


def test_the_package_is_the_installed_one():
    package = Path(pytest_cachecheck.__file__).parent
    assert package.is_relative_to(sys.prefix)
    assert (package / "py.typed").is_file()


def test_builder(cache_case):
    cache_case.assert_conforms(place_breakpoints)


def test_a_malformed_marker_is_found_with_the_shipped_schema():
    block = {"type": "text", "text": "Hello", "cache_control": {"type": "ephemeral", "ttl": "forever"}}
    body = {"model": "claude-sonnet-4-6", "max_tokens": 16, "messages": [{"role": "user", "content": [block]}]}
    with pytest.raises(AssertionError, match="malformed-marker"):
        assert_cacheable(body)
