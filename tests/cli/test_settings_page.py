import re
import tomllib

from pytest_cachecheck.config import Settings, parse_settings
from pytest_cachecheck.rules import RULES
from tests.ci.wiring import ROOT, documented

PAGE = "docs/ci.md"


def test_the_example_is_valid():
    settings = parse_settings(tomllib.loads(documented("[tool.cachecheck]", PAGE))["tool"]["cachecheck"])
    assert set() < set(settings.named()) <= RULES.keys()


def test_the_table_lists_every_setting():
    table = (ROOT / PAGE).read_text(encoding="utf-8").split("\n## Settings\n")[1].split("\n##")[0]
    assert set(re.findall(r"(?m)^\| `(\S+)`", table)) == set(Settings.__struct_encode_fields__) - {"source"}
