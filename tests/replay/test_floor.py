from itertools import accumulate, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_cachecheck import dialects
from pytest_cachecheck.costs.bill import Bill
from pytest_cachecheck.costs.floor import Floor
from pytest_cachecheck.costs.simulator import Cache, usage
from pytest_cachecheck.jsonio import slice_value
from pytest_cachecheck.model import Breakpoint, CacheRequest
from tests.replay.support import URL
from tests.traffic import assistant, request, text, thinking, user

TOKENS = {"a": 0, "b": 300, "c": 900, "d": 2500}
SEEDED = settings(derandomize=True, database=None, deadline=None)


def sized(letters, model="claude-sonnet-4-6"):
    """A prompt with a turn for each letter after the first, which is its system prompt."""
    turns = [
        assistant(thinking("hm"), letter) if number % 2 else user(letter) for number, letter in enumerate(letters[1:])
    ]
    body = slice_value(request(*turns, system=[text(letters[0])], model=model))
    prompt = dialects.parse(dialects.route(URL, body), body)
    weights = (TOKENS.get(block.text, 50) * (index not in prompt.hidden) for index, block in enumerate(prompt.blocks))
    sizes = list(accumulate(weights))
    return replace(CacheRequest.of(prompt), sizes=sizes, tokens=sizes[-1] + 3)


def floor_of(traffic):
    floor = Floor()
    return sum(floor.add(replace(sent, time=time)) for sent, time in traffic)


def cost_of(traffic, placements):
    cache, cost = Cache(), 0
    for (sent, time), points in zip(traffic, placements, strict=True):
        placed = replace(sent, time=time, breakpoints=tuple(Breakpoint(*point) for point in points))
        cost += Bill.of(usage(placed, cache.serve(placed)), sent.route.tariff).cost
    return cost


def every_placement(sent):
    for ttls in product((None, "1h", "5m"), repeat=len(sent.sizes)):
        chosen = [ttl for ttl in ttls if ttl]
        if chosen == sorted(chosen):  # an hour before five minutes
            yield [(index, ttl) for index, ttl in enumerate(ttls) if ttl]


@st.composite
def traffic(draw, requests, blocks):
    """Prompts that mostly share their start, at times on both sides of each TTL."""
    model = draw(st.sampled_from(["claude-sonnet-4-6", "claude-sonnet-4-5", "claude-fable-5-2"]))
    letters, time, sent = "", 0, []
    for _ in range(draw(st.integers(2, requests))):
        kept = letters[: blocks - draw(st.integers(0, blocks - 1))]
        letters = (kept + draw(st.text("dcba", min_size=0 if kept else 2, max_size=2)) + "b" * (len(kept) == 1))[
            :blocks
        ]
        time += draw(st.sampled_from([1, 200, 300, 301, 2000, 3600, 3601, -3601]))
        sent.append((sized(letters, model), draw(st.sampled_from([time] * 7 + [None]))))
    return sent


@settings(SEEDED, max_examples=300)
@given(traffic(requests=7, blocks=6), st.data())
def test_no_placement_beats_the_floor(sent, data):
    placements = []
    for one, _ in sent:
        last = len(one.sizes) - 1
        indices = sorted(last - back for back in data.draw(st.sets(st.integers(0, last), max_size=4)))
        hours = data.draw(st.integers(0, len(indices)))
        placements.append([(index, "1h" if rank < hours else "5m") for rank, index in enumerate(indices)])
    assert floor_of(sent) <= cost_of(sent, placements) + 1e-12


@settings(SEEDED, max_examples=60)
@given(traffic(requests=3, blocks=2))
def test_not_even_the_best_placement_beats_the_floor(sent):
    choices = product(*(list(every_placement(one)) for one, _ in sent))
    assert floor_of(sent) <= min(cost_of(sent, placements) for placements in choices) + 1e-12


@pytest.mark.parametrize(
    ("times", "price"),
    [((0,), 3), ((0, 60), 3.75 + 0.3), ((0, 600), 3 + 3), ((0, 600, 1200), 6 + 0.3 + 0.3), ((0, 4000, 8000), 9)],
    ids=["never reused", "soon reused", "an hour does not pay", "an hour pays", "always expired"],
)
def test_the_floor_is_the_best_cost_where_that_is_plain(times, price):
    expected = (5000 * price + 3 * 3 * len(times)) / 1e6
    assert floor_of([(sized("dd"), time) for time in times]) == pytest.approx(expected)


def test_the_floor_promises_nothing_under_the_minimum():
    sent = [(sized("bc"), 0), (sized("bd"), 1)]
    assert floor_of(sent) == pytest.approx(cost_of(sent, [[], []]))


@pytest.mark.parametrize("last_time", [None, 60], ids=["no time", "an earlier time"])
@pytest.mark.parametrize("others", [0, 600], ids=["remembered", "forgotten"])
def test_a_request_out_of_time_order_can_read_what_had_expired(last_time, others):
    between = [(sized(("a", str(number), "a")), 4000) for number in range(others)]
    sent = [(sized("dd"), 0), *between, (sized("dd"), 4000), (sized("dd"), last_time)]
    assert floor_of(sent) <= cost_of(sent, [[(1, "5m")], *[[]] * (others + 1), [(1, "5m")]])


def test_a_read_can_buy_an_hour_for_the_price_of_what_is_added():
    sent = [(sized("dd"), 0), (sized("ddb"), 60), (sized("ddb"), 3000)]
    cost = cost_of(sent, [[(1, "5m")], [(3, "1h")], [(3, "5m")]])
    assert cost * 0.95 < floor_of(sent) <= cost
