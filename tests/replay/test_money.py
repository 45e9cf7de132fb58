import genai_prices
import pytest

from pytest_cachecheck.costs.bill import Bill
from pytest_cachecheck.facts import MODELS
from pytest_cachecheck.model import Tariff, Usage
from tests.replay.support import entry, log, replayed
from tests.traffic import conversation, request, user, with_final_marker

pytestmark = pytest.mark.usefixtures("repository")

NOT_IN_GENAI_PRICES = {"claude-mythos-5", "claude-mythos-5-1"}


def priced(family):
    return {model.id for model in MODELS.values() if model.prices and model.family == family}


@pytest.mark.parametrize("model", sorted(priced("openai")))
def test_openais_prices_agree_with_genai_prices(model):
    ours = Bill.of(Usage(1100, 4300, 1700, 0, 130), Tariff(MODELS[model]))
    usage = genai_prices.Usage(input_tokens=7100, cache_read_tokens=4300, cache_write_tokens=1700, output_tokens=130)
    theirs = genai_prices.calc_price(usage, model, provider_id="openai")
    assert (ours.cost, ours.output_cost) == pytest.approx((float(theirs.input_price), float(theirs.output_price)))


@pytest.mark.parametrize("scale", [1, 20], ids=["short", "over-100k"])
@pytest.mark.parametrize("model", sorted(priced("claude") - NOT_IN_GENAI_PRICES))
def test_prices_agree_with_genai_prices(model, scale):
    fresh, read, written, for_an_hour, output = (tokens * scale for tokens in (1100, 4300, 1700, 500, 130))
    ours = Bill.of(Usage(fresh, read, written, for_an_hour, output), Tariff(MODELS[model]))
    usage = genai_prices.Usage(
        input_tokens=fresh + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_5m_tokens=written - for_an_hour,
        cache_write_1h_tokens=for_an_hour,
        output_tokens=output,
    )
    theirs = genai_prices.calc_price(usage, model, provider_id="anthropic")
    assert ours.cost == pytest.approx(float(theirs.input_price))
    assert ours.output_cost == pytest.approx(float(theirs.output_price))


@pytest.mark.parametrize(
    ("usage", "shown"), [((3_840_000, 2_860_000, 1_180_000), "36%"), ((239_000, 586_000, 253_000), "54%")]
)
def test_the_hit_ratio_counts_writes(cli, usage, shown):
    assert f"hit ratio {shown}," in cli("replay", log([entry(conversation(1)[0], usage)])).out


def test_each_kind_of_token_has_its_own_price():
    split = {"ephemeral_5m_input_tokens": 3000, "ephemeral_1h_input_tokens": 1000}
    total = replayed([entry(conversation(1)[0], (100, 2000, 4000), cache_creation=split, output_tokens=10)]).total
    assert total.cost == pytest.approx((100 * 3 + 2000 * 0.3 + 3000 * 3.75 + 1000 * 6) / 1e6)
    assert total.cost_without_caching == pytest.approx(6100 * 3 / 1e6)
    assert total.output_cost == pytest.approx(10 * 15 / 1e6)


def test_a_write_of_unstated_length_is_as_long_as_its_markers():
    body = with_final_marker(request(user("Hello")), "1h")
    assert replayed([entry(body, (0, 0, 2000))]).total.cost == pytest.approx(2000 * 6 / 1e6)


def test_only_estimates_are_marked(cli):
    first, second = conversation(2)
    assert "~" not in cli("replay", log([entry(first, (3, 0, 2100))])).out
    assert "~ marks estimates: 1 of 2 calls" in cli("replay", log([entry(first, (3, 0, 2100)), second])).out


def test_an_unknown_model_gets_tokens_and_no_price(cli):
    path = log([entry(conversation(1, model="claude-next")[0], (3, 0, 2100))])
    assert "$" not in cli("replay", path, "--policy", "all").out
    document = cli("replay", path, "--policy", "all", "--format", "json").json
    assert (document["total"]["cache_write"], document["total"]["cost"]) == (2100, None)
    assert (document["what_if"]["floor"], document["what_if"]["cheapest"]) == (None, None)


def test_a_total_says_when_it_lacks_a_price(cli):
    bodies = [*conversation(1, model="claude-next"), *conversation(1)]
    out = cli("replay", log([entry(body, (0, 0, 2000)) for body in bodies])).out
    assert "$0.0075+" in out
    assert "no price for claude-next" in out


def test_prices_can_be_overridden():
    prices = {"input": 1, "write-5m": 10, "write-1h": 20, "read": 0.5}
    settings = {"models": {"claude-sonnet-4-6": {"prices": prices}}}
    total = replayed([entry(conversation(1)[0], (0, 0, 2000))], settings=settings).total
    assert total.cost == pytest.approx(0.02)


def test_totals_by_conversation_and_model():
    ours, theirs = conversation(2), conversation(3, "other", model="claude-opus-5")
    result = replayed([ours[0], theirs[0], ours[1], *theirs[1:]])
    assert [bill.calls for bill in result.by_conversation.values()] == [2, 3]
    assert {model: bill.calls for model, bill in result.by_model.items()} == {
        "claude-sonnet-4-6": 2,
        "claude-opus-5": 3,
    }
    assert result.total.cost == pytest.approx(sum(bill.cost for bill in result.by_model.values()))
