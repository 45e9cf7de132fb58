import tomllib

from pytest_cachecheck.config import parse_settings
from pytest_cachecheck.rules import RULES
from tests.ci.wiring import documented

PAGE = "docs/ci.md"


def test_the_example_is_valid():
    settings = parse_settings(tomllib.loads(documented("[tool.cachecheck]", PAGE))["tool"]["cachecheck"])
    assert set() < set(settings.named()) <= RULES.keys()
