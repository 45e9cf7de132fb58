"""Unchanged code measures the same, and a change is priced and explained."""

import random
import string
import uuid
from datetime import datetime, timedelta

import pytest

from pytest_cachecheck import dialects
from pytest_cachecheck.config import Settings, parse_settings
from pytest_cachecheck.costs.comparison import cost_change
from pytest_cachecheck.engine.meter import Meter
from pytest_cachecheck.readers.live import exchange_from
from tests.traffic import MARKER, MODEL, assistant, call, marked, prose, request, result, text, tool, user

SYSTEM = prose("system", 8000)


def chat(turns=6, *, seed="", system=SYSTEM, said="", found=400, ttl="5m", **fields):
    """A tool loop. `system` may be a function of the turn."""
    history, bodies = [user(f"{said}{prose(seed, 200)}")], []
    fields = {"tools": [tool("look_up"), tool("file")], "cache_control": MARKER | {"ttl": ttl}} | fields
    for turn in range(turns):
        instructions = text(system(turn) if callable(system) else system)
        instructions = marked(instructions, ttl) if fields["cache_control"] else instructions
        bodies.append(request(*history, system=[instructions], **fields))
        size = found[turn] if isinstance(found, list) else found
        history.append(assistant(call(f"{seed}call{turn}", topic=said)))
        history.append(user(result(f"{seed}call{turn}", said + prose(f"{seed} {turn}", size))))
    return bodies


def measured(bodies, known=None, minimum_sizes=True):
    """A number among the bodies moves the clock."""
    meter = Meter()
    for body in bodies:
        if isinstance(body, int):
            meter.advance(body)
        else:
            sliced = exchange_from(body).body
            meter.add(dialects.parse(dialects.route("", sliced), sliced))
    return meter.footprint(known, minimum_sizes=minimum_sizes)


def change(before, after, settings=Settings(), **options):
    known = measured(before, **options)
    return cost_change("it", known, measured(after, known, **options), settings)


def a_moment(rng):
    return datetime(2027, 1, 1) + timedelta(
        seconds=rng.randrange(30_000_000), microseconds=rng.choice((0, 120, 999_999))
    )


def letters(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


FOLDERS = (
    "/tmp/pytest-of-ci/pytest-9/test_it0",
    "/tmp/pytest-of-runner/pytest-10/popen-gw1/test_it0",
    "/private/var/folders/zz/k2j3_x9d0000gn/T/pytest-of-ann/pytest-123/test_it0",
    r"C:\Users\RUNNER~1\AppData\Local\Temp\pytest-of-runneradmin\pytest-0\test_it0",
)
VALUES = {
    "uuid": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "hex": lambda rng: "req_" + rng.randbytes(16).hex(),
    "short-hex": lambda rng: rng.randbytes(4).hex(),
    "base62": lambda rng: letters(rng, string.ascii_letters + string.digits, 24),
    "url-safe": lambda rng: letters(rng, string.ascii_letters + string.digits + "-_", 22),
    "number": lambda rng: f"order-{rng.randrange(10 ** rng.randint(1, 9))}",
    "float": lambda rng: f"{rng.random() * 10 ** rng.randint(0, 4)}s",
    "iso": lambda rng: a_moment(rng).isoformat(),
    "ctime": lambda rng: a_moment(rng).ctime(),
    "long-date": lambda rng: a_moment(rng).strftime("%A, %B %d, %Y at %I:%M %p"),
    "path": lambda rng: f"'{rng.choice(FOLDERS)}/notes.txt'",
    "file-url": lambda rng: f"file://{rng.choice(FOLDERS[:3])}",
    "temporary-name": lambda rng: "tmp" + letters(rng, string.ascii_lowercase + string.digits + "_", 8),
    "port": lambda rng: f"http://127.0.0.1:{rng.randrange(1024, 65536)}/a",
}


@pytest.mark.parametrize("many", [1, 30])
@pytest.mark.parametrize("kind", VALUES)
def test_values_move_nothing(kind, many):
    def run(seed):
        rng = random.Random(seed)
        said = "".join(f"See {VALUES[kind](rng)} now.\n" for _ in range(many))
        return chat(3, system=f"Work on {VALUES[kind](rng)} today. {SYSTEM}", said=said)

    known = measured(run(0))
    assert [seed for seed in range(1, 40) if measured(run(seed), known) != known] == []


def test_a_random_name_moves_nothing_even_in_a_tiny_prompt():
    runs = (
        chat(2, system=f"You help {name} today.", said=f"I am {name}. ", found=8) for name in ("Al Wu", "Maria Okafor")
    )
    assert change(*runs, minimum_sizes=False) is None


def test_the_order_of_a_set_moves_nothing():
    tools, words = [tool(name) for name in "abc"], ["seeds", "bulbs", "compost"]
    runs = (chat(system=f"Stock: {', '.join(words[::step])}. {SYSTEM}", tools=tools[::step]) for step in (1, -1))
    assert change(*runs) is None


def test_the_order_of_threads_moves_nothing():
    chats = [chat(4, seed="a"), chat(3, seed="b", ttl="1h"), chat(5, seed="c", found=90)]
    known = measured([body for bodies in chats for body in bodies])
    for seed in range(10):
        turns = [number for number, bodies in enumerate(chats) for _ in bodies]
        random.Random(seed).shuffle(turns)
        waiting = list(map(iter, chats))
        assert measured([next(waiting[number]) for number in turns]) == known


def test_whether_a_clock_happened_to_tick_moves_nothing():
    runs = (chat(system=lambda turn, at=at: f"It is 10:04:1{int(turn >= at)}. {SYSTEM}") for at in (9, 2))
    assert change(*runs) is None


def test_whether_conversations_began_in_one_millisecond_moves_nothing():
    def run(*stamps):
        return [body for seed, at in enumerate(stamps) for body in chat(seed=seed, system=f"{at}Z. {SYSTEM}")]

    assert change(run("10:04:11.001", "10:04:11.001"), run("10:04:11.001", "10:04:11.002")) is None


def test_whether_a_shuffle_happened_to_repeat_moves_nothing():
    def run(orders):
        return [body | {"tools": [tool(name) for name in order]} for body, order in zip(chat(4), orders, strict=True)]

    assert change(run(["ab", "ba", "ab", "ba"]), run(["ab", "ab", "ab", "ba"])) is None


def with_pauses(bodies):
    return [item for body in bodies for item in (body, 600)]


def questions(count, **fields):
    return [request(user(prose(n)), system=[marked(text(SYSTEM))], **fields) for n in range(count)]


def chats(count, **fields):
    return [body for seed in range(count) for body in chat(seed=seed, **fields)]


SIDE_CALL = request(user(prose("title", 4000)), model="claude-haiku-4-5")
CHANGES = {
    "longer system": (chat(), chat(system=SYSTEM + prose("more", 4000)), "system", "system prompt +1,000 tokens"),
    "shorter system": (chat(), chat(system=SYSTEM[:6000]), "system", "system prompt -500 tokens"),
    "uncached and longer": (chat(cache_control=None), chat(cache_control=None, system=SYSTEM * 2), "system", "+2,000"),
    "more tools": (chat(), chat(tools=[tool(f"{n}_tool") for n in "abcdefgh"]), "tools", "tools +"),
    "first tools": (questions(3), questions(3, tools=[tool("a")]), "tools", "tools +"),
    "longer results": (chat(), chat(found=4000), "messages", "tokens a request"),
    "longer last result": (chat(3), chat(3, found=[400, 9000, 0]), "messages", "tokens a request"),
    "more turns": (chat(), chat(12), "requests", "requests 6 to 12"),
    "fewer turns": (chat(), chat(2), "requests", "requests 6 to 2"),
    "more chats": (chats(1), chats(3), "requests", "requests 6 to 18"),
    "more questions": (questions(2), questions(9), "requests", "requests 2 to 9"),
    "a side call": (chat(), [*chat(), SIDE_CALL], "requests", "requests 6 to 7"),
    "an hour": (chat(), chat(ttl="1h"), "lifetime", "lifetime 5m to 1h"),
    "five minutes": (chat(ttl="1h"), chat(), "lifetime", "lifetime 1h to 5m"),
    "a denser model": (chat(), chat(model="claude-opus-4-8"), "model", f"model {MODEL} to claude-opus-4-8"),
    "no markers": (chat(), chat(cache_control=None), "misses", "more cache misses"),
    "markers": (chat(cache_control=None), chat(), "misses", "fewer cache misses"),
    "a clock": (chat(), chat(system=lambda turn: f"10:04:11.00{turn} {SYSTEM}"), "misses", "more"),
    "an id": (chat(), chat(system=lambda turn: f"{uuid.UUID(int=turn)} {SYSTEM}"), "misses", "more"),
    "a mood": (chat(), chat(system=lambda turn: f"{prose(turn, 20)} {SYSTEM}"), "misses", "more"),
    "a pause": (chat(), with_pauses(chat()), "misses", "more"),
    "a clock that the test moves": (
        with_pauses(chat(ttl="1h")),
        with_pauses(chat(ttl="1h", system=lambda turn: f"10:{turn}0 {SYSTEM}")),
        "misses",
        "more",
    ),
}


@pytest.mark.parametrize(("before", "after", "kind", "detail"), CHANGES.values(), ids=CHANGES)
def test_one_change_has_one_reason(before, after, kind, detail):
    moved = change(before, after)
    first = moved.reasons[0]
    assert (first.kind, detail in first.detail) == (kind, True), moved
    assert first.dollars == pytest.approx(moved.after - moved.before, rel=0.15), moved


@pytest.mark.parametrize("seed", range(30))
def test_the_reasons_add_up_and_a_side_costs_the_same_in_any_comparison(seed):
    sides = [side for before, after, *_ in CHANGES.values() for side in (before, after)]
    rng = random.Random(seed)
    one, other = (measured([body for side in rng.sample(sides, count) for body in side]) for count in (2, 3))
    there, back = cost_change("it", one, other, Settings()), cost_change("it", other, one, Settings())
    assert sum(reason.dollars for reason in there.reasons) == pytest.approx(there.after - there.before)
    assert (there.before, there.after) == pytest.approx((back.after, back.before))


def test_changes_that_meet_are_told_apart():
    moved = change(chat(), chat(9, system=SYSTEM * 2, ttl="1h", model="claude-opus-4-6"))
    assert {it.kind for it in moved.reasons if it.percent > 10} == {"system", "requests", "lifetime", "model"}
    assert "system prompt +2,000 tokens" in [it.detail for it in moved.reasons]


def test_the_dollars_are_the_price_lists():
    def run(characters):
        return [request(user("a" * 380), system=[marked(text("b" * characters))])] * 2

    moved = change(run(7980), run(15_980))
    written, read, fresh = 3.75e-6, 0.3e-6, 3e-6
    expected = [tokens * (written + read) + 200 * fresh for tokens in (2000, 4000)]
    assert [moved.before, moved.after] == pytest.approx(expected, rel=0.002)


def test_other_prices_move_nothing():
    prices = {"input": 9, "write-5m": 20, "write-1h": 30, "read": 5}
    assert change(chat(), chat(), parse_settings({"models": {MODEL: {"prices": prices}}})) is None


def test_a_rewording_is_remarked_on_only_where_it_empties_a_cache():
    def run(start, end):
        return [request(user("Hi"), system=[marked(text(f"{start} {SYSTEM}")), text(end)])]

    reworded = change(run("be helpful", "be helpful"), run("be careful", "be helpful"))
    assert (reworded.percent, reworded.rewrites) == (0, ["system"])
    assert change(run("be helpful", "be helpful"), run("be helpful", "be careful")) is None
    assert change(chat(), chat() + chat(system=prose("another agent", 8000))).rewrites == []


def test_a_model_without_a_price_gets_no_dollars_and_no_free_pass():
    unknown = {"model": "claude-sonnet-9"}
    longer = change(chat(**unknown), chat(system=SYSTEM * 2, **unknown))
    assert (longer.before, longer.reasons[0].dollars, longer.exceeds(5)) == (None, None, True)
    assert change(chat(**unknown), chat(**unknown)) is None
    assert change(chat(), chat(**unknown)).exceeds(1000)
