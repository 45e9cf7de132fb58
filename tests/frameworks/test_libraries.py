"""Real libraries against the fake provider and the conformance suite."""

import inspect
from itertools import product

import pytest
import vcr.patch

from examples.frameworks.handbook import RULES
from examples.frameworks.record import RECORDINGS, record
from examples.frameworks.table import LIBRARIES, PAGE, SETUPS, ask_once, example, run_suite, tables
from pytest_cachecheck import check
from pytest_cachecheck.config import Settings
from pytest_cachecheck.conformance.cases import load_suite
from pytest_cachecheck.scenarios import SCENARIOS

# The libraries' own warnings, and the clients that they leave open, are not this project's.
pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("collect_garbage")]

GIVES_UP_ON = {
    "anthropic": ("outage", "too-long"),
    "boto3": ("too-long",),
    "langchain": ("outage", "too-long"),
    "litellm": ("overload", "outage", "cut-stream", "too-long"),
    "pydantic_ai": ("outage", "cut-stream", "too-long"),
    "strands": ("cut-stream", "max-tokens"),
}
# A restart imports its library again, which takes seconds, so one library stands for all.
PLAYED = [*product(sorted(SCENARIOS.keys() - {"restart"}), LIBRARIES), ("restart", "strands")]
CASES = {case.name: case for case in load_suite(Settings())}


@pytest.fixture
def as_published(request, require):
    """A later release may have mended a fault, which is no failure of ours."""

    def expect(library):
        if f"| {require(library)} |" not in PAGE.read_text(encoding="utf-8"):
            request.applymarker(pytest.mark.xfail(reason="not the release in the examples' README", strict=False))

    return expect


def only(scenario):
    return pytest.mark.parametrize("cache_scenario", [scenario], indirect=True)


@pytest.mark.parametrize(("cache_scenario", "library"), PLAYED, indirect=["cache_scenario"])
def test_the_example(require, as_published, cache_scenario, library):
    require(library)
    try:
        example(library).test_agent(cache_scenario)
    except pytest.skip.Exception:
        as_published(library)
        assert cache_scenario.name in GIVES_UP_ON[library]


@only("users")
def test_users_share_nothing_under_automatic_caching_alone(require, cache_scenario, monkeypatch):
    require("anthropic")
    monkeypatch.setattr(example("anthropic"), "SYSTEM", RULES)
    with pytest.raises(AssertionError, match=r"error\[shared-prefix-uncached"):
        example("anthropic").test_agent(cache_scenario)


@only("long")
def test_strands_default_window_loses_the_cache(as_published, cache_scenario, monkeypatch):
    as_published("strands")
    monkeypatch.setattr(example("strands"), "SummarizingConversationManager", lambda: None)
    with pytest.raises(AssertionError, match=r"error\[history-changed.*earlier turns were dropped"):
        example("strands").test_agent(cache_scenario)


@pytest.mark.parametrize("name", SETUPS)
def test_ordinary_conversations_conform(require, name):
    require(SETUPS[name].library)
    ordinary = ["final-user-string", "final-image-blocks", "turns-tool-loop-blocks", "turns-thinking-blocks"]
    results = run_suite(SETUPS[name], [CASES[case] for case in ordinary])
    assert [(result.outcome, result.findings) for result in results] == [("passed", ())] * len(ordinary)


@pytest.mark.parametrize(
    ("name", "case", "rule"),
    [
        ("langchain", "content-system-blocks", "content-changed"),
        ("langchain", "limit-final-two-markers", "too-many-breakpoints"),
        ("langchain", "limit-history-1h-blocks", "ttl-order"),
        ("litellm", "limit-history-1h-blocks", "ttl-order"),
        ("litellm-bedrock", "unmarkable-empty-text-blocks", "final-message-unmarked"),
        ("litellm-openrouter", "final-tool-result-empty", "unmarkable-block"),
        ("strands", "unmarkable-empty-text-blocks", "unmarkable-block"),
    ],
)
def test_the_stock_suite_finds_a_known_fault(as_published, name, case, rule):
    as_published(SETUPS[name].library)
    (result,) = run_suite(SETUPS[name], [CASES[case]])
    assert (result.outcome, [finding.rule for finding in result.findings]) == ("wrong", [rule])


@pytest.mark.parametrize(
    ("library", "options"),
    [("litellm", {"model": "bedrock/converse/us.anthropic.claude-sonnet-4-6"}), ("strands", {}), ("litellm", {})],
)
def test_a_run_of_parallel_calls_is_one_position(as_published, cache_server, library, options):
    as_published(library)
    cache_server.script(tool_turns=3, parallel_calls=25)
    ask_once(library, cache_server, **options)
    assert cache_server.assert_cached(min_hit_ratio=0.5).findings == []


@pytest.mark.skipif("httpx2" not in inspect.getsource(vcr.patch), reason="this vcrpy cannot record httpx2")
@pytest.mark.parametrize("name", RECORDINGS)
def test_a_fresh_recording_is_clean(require, tmp_path, name):
    require(RECORDINGS[name].library)
    record(RECORDINGS[name], tmp_path / "tape.yaml")
    report = check(tmp_path / "tape.yaml")
    assert (len(report.requests), report.findings) == (4, [])


def test_the_tables_can_be_made(as_published):
    for library in LIBRARIES:
        as_published(library)
    made = tables([CASES["limit-history-1h-blocks"]])
    assert "| langchain, Anthropic | `ttl-order` | `limit-history-1h-blocks` |" in made
    assert made.partition("### Conformance")[0] in PAGE.read_text(encoding="utf-8")
