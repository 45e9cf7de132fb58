"""Where two texts part, and what that looks like."""

import re
from functools import lru_cache
from math import ceil

# Compiled on first use, by `re`'s own cache.
_DATE = (
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?/\d{2,4}|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
    r"|\b(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (?:\d{4}|\d\d?(?:, \d{4})?)"
)
_TIME_OF_DAY = (
    r"(?:\d{4}[-/]\d\d?[-/]\d\d?[T ])?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
    r"|\b1\d{9}(?:\d{3}|\.\d+)?\b|\b\d{8}[T_-]\d{4,6}|\b\d+ \w+ ago\b"
)
# These two patterns open with a lookahead, so that most places in a text fail one test and not every alternative.
_CLOCK = rf"(?=[\dA-Z])(?:{_TIME_OF_DAY}|{_DATE})"
_UUID = (
    r"(?i:(?=[0-9a-f]{8})"
    r"(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-z])(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{8,64}))"
)
_COUNTER = r"\d[\d,.]*"
_CUT_NOTICE = r"(?i)…|\.\.\.|truncated|omitted|elided|cleared"
_KEY_LENGTH = 32
_KEYED_LINES = 4
_NEAR = 80
_REACH = 32
_SAMPLES, _SHORTEST_SAMPLE, _LONGEST_SAMPLE = 20, 12, 64
_LONGEST_COMPARED_TEXT = 20_000
_LONGEST_CUT_NOTICE = 200
_SHORTEST_TELLING_TEXT = 12


def common_start(one: str, other: str) -> int:
    """Length of the common prefix, by bisection so that the comparing happens in C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


@lru_cache(maxsize=8)  # finding the parent, naming the cause and sizing the repair all ask about one pair
def common_ends(one: str, other: str) -> tuple[int, int]:
    """Lengths of the common prefix, and of the common suffix of the rest."""
    start = common_start(one, other)
    low, high = 0, min(len(one), len(other)) - start
    while low < high:
        middle = (low + high + 1) // 2
        if one[len(one) - middle : len(one) - low] == other[len(other) - middle : len(other) - low]:
            low = middle
        else:
            high = middle - 1
    return start, low


def is_like(one: str, other: str, share: float) -> bool:
    """Whether at least this share of the longer text is in the shorter too."""
    shorter, longer = (one, other) if len(one) < len(other) else (other, one)
    if len(shorter) < share * len(longer):
        return False
    if len(longer) < _SAMPLES * _SHORTEST_SAMPLE:
        return sum(common_ends(one, other)) >= share * len(longer)
    needed = ceil(share * len(longer))
    if shorter.endswith(longer[-needed:]) or shorter.startswith(longer[:needed]):
        return True
    # Samples survive scattered edits, and unrelated texts fail after the first few. Each must be found near
    # its own place, since texts from one template have every phrase in common somewhere.
    stride, drift = len(longer) // _SAMPLES, round((1 - share) * len(longer))
    length, misses = min(stride, _LONGEST_SAMPLE), 0
    for start in range(0, stride * _SAMPLES, stride):
        misses += shorter.find(longer[start : start + length], max(start - drift, 0), start + length + drift) < 0
        if misses > (1 - share) * _SAMPLES + 1:
            return False
    return True


@lru_cache(maxsize=128)
def _unstamped(text: str) -> str:
    has_digit = any(digit in text for digit in "0123456789")
    return " ".join((re.sub(f"{_CLOCK}|{_UUID}", "#", text) if has_digit else text).split())


def same_words(one: str, other: str) -> bool:
    """Whether one text is the other, stamped, trimmed, respaced or wrapped in more."""
    if min(len(one), len(other)) > 2 * _NEAR:  # then a stamp is looked for only where they differ, which is far quicker
        start, end = (max(length - _NEAR, 0) for length in common_ends(one, other))
        if (start or end) and len({_unstamped(text[start : len(text) - end]) for text in (one, other)}) == 1:
            return True
    one, other = _unstamped(one[:_LONGEST_COMPARED_TEXT]), _unstamped(other[:_LONGEST_COMPARED_TEXT])
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) >= _SHORTEST_TELLING_TEXT:
        return shorter in longer
    # "Hi" is in too many texts to count, unless something was plainly put before or after it.
    return shorter == longer or (len(shorter) > 1 and longer.endswith((f"] {shorter}", f"> {shorter}", f"# {shorter}")))


def cause_of(old: str, new: str, start: int) -> str | None:
    """Why `old` may have become `new`. `start` is their `common_start`."""
    if is_signed_afresh(old, new):
        return "signed-link"
    for cause, pattern in (("uuid", _UUID), ("clock", _CLOCK)):
        if _spans(pattern, old, start) and _spans(pattern, new, start):
            return cause
    end = common_ends(old, new)[1]
    was, now = old[start : len(old) - end], new[start : len(new) - end]
    if old.strip() == new.strip():
        return "edge-whitespace"
    if was.split() == now.split():
        return "whitespace"
    if (
        len(was) == len(now)
        and sorted(was) == sorted(now)
        and sorted(re.findall(r"\w+", old)) == sorted(re.findall(r"\w+", new))
    ):
        return "list-order" if re.findall(r"\w+", old) != re.findall(r"\w+", new) else None
    if _spans(_COUNTER, old, start) and _spans(_COUNTER, new, start):
        return "counter"
    says_so = len(now) < _LONGEST_CUT_NOTICE and re.search(_CUT_NOTICE, now)
    if says_so or (len(now) < _LONGEST_CUT_NOTICE and len(was) > max(2 * len(now), _SHORTEST_TELLING_TEXT)):
        return "truncation"
    return None


def is_signed_afresh(old: str, new: str) -> bool:
    """Whether two links differ only in their query."""
    return bool(re.match(r"https?://\S+\?\S+$", new)) and old.startswith(new[: new.index("?") + 1])


def is_date_alone(excerpt: str) -> bool:
    """Whether the clock in this excerpt moves only at midnight."""
    return re.search(_TIME_OF_DAY, excerpt) is None


def _spans(pattern: str, text: str, position: int) -> bool:
    matches = re.compile(pattern).finditer(text, max(position - _NEAR, 0), position + _NEAR)
    reaching = next((match for match in matches if match.end() >= position), None)
    return reaching is not None and reaching.start() <= position


def excerpt(text: str, position: int = _REACH) -> str:
    start, end = max(position - _REACH, 0), position + _REACH
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def shared_characters(old: str, new: str) -> int:
    """About how much of `new` is in `old` too, wherever it stands there."""
    if len(new) <= _SAMPLES * _LONGEST_SAMPLE and new in old:
        return len(new)
    start, end = common_ends(old, new)
    middle = range(start, len(new) - end - _LONGEST_SAMPLE, max((len(new) - start - end) // _SAMPLES, _LONGEST_SAMPLE))
    found = sum(new[at : at + _LONGEST_SAMPLE] in old for at in middle)
    return min(start + end + found * middle.step, len(old), len(new))


def sample_of(text: str) -> str:
    """A few words from the middle, by which to know the text again; none if it is too short to have a middle."""
    return text[len(text) // 2 :][:_LONGEST_SAMPLE] if len(text) > 2 * _LONGEST_SAMPLE else ""


def is_near_the_middle(sample: str, text: str) -> bool:
    """As a text's own sample still is when what varies around it is short."""
    return text.find(sample, len(text) * 3 // 8, len(text) * 5 // 8 + len(sample)) >= 0


def endings_in(text: str) -> list[str]:
    """How each run of plain words ends. That survives being pasted into a transcript, tags or JSON."""
    for delimiter in '"\\<>':
        text = text.replace(delimiter, "\n")
    return [run[-_KEY_LENGTH:] for run in map(str.rstrip, text.split("\n")) if len(run) >= _KEY_LENGTH]


def last_words(text: str) -> str:
    return "".join(endings_in(text[-_SAMPLES * _KEY_LENGTH :])[-1:])


def text_keys(text: str) -> list[int]:
    """Digests of which some survive when the text is stamped, or wrapped in more: of its ends and its outer lines."""
    text = text.strip()
    lines = {*text.split("\n", _KEYED_LINES)[:_KEYED_LINES], *text.rsplit("\n", _KEYED_LINES)[-_KEYED_LINES:]}
    pieces = [text[:_KEY_LENGTH], text[-_KEY_LENGTH:], *[line.rstrip()[-_KEY_LENGTH:] for line in sorted(lines)]]
    return [hash(piece) for piece in dict.fromkeys(pieces) if len(piece) >= _SHORTEST_TELLING_TEXT]
