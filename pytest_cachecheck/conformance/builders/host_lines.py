"""What passes between `hosted.Hosted` and its host: a line with a head, and then the calls or their answers."""

from itertools import accumulate, pairwise

from ...jsonio import Json, dumps, slice_text, thaw


def joined(head: Json, parts: list[bytes]) -> bytes:
    """Each part is a JSON text of its own, so that it is scanned only once."""
    line = b"".join([dumps(head | {"sizes": list(map(len, parts))}), b"\t", *parts])
    return line.replace(b"\n", b" ")  # sliced items keep the layout that they were stored in


def divided(line: bytes) -> tuple[Json, list[bytes]]:
    """The reverse. Raises ValueError."""
    start = line.index(b"\t") + 1
    head = thaw(slice_text(line[:start]))
    return head, [line[a:b] for a, b in pairwise(accumulate(head.get("sizes", ()), initial=start))]
