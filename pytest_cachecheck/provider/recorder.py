"""Writes what the fake provider was sent as a log that `check` and `replay` read."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from xxhash import xxh3_128_intdigest as digest

from ..drafts import draft_of
from ..errors import InputError
from ..jsonio import Body, dumps, loads, slice_text
from ..model import Caller, Exchange
from ..recording.credentials import HIDDEN
from ..recording.secrets import Secrets
from .apis.messages import usage_fields

_SIGNATURE = {"answered_by": "pytest-cachecheck fake provider"}
LINE_START = dumps(_SIGNATURE).removesuffix(b"}")
"""Every line opens so, which is how an earlier recording is told from a log of real traffic."""

_MOST_REMEMBERED = 200_000


class Recorder:
    """Each request is on disk before it is answered. Whoever calls it holds the provider's lock."""

    def __init__(self, file: str, *, live: bool = False) -> None:
        """An older recording stays until `close`, unless the new one is to be read `live`, as it grows."""
        self._name = file
        self._secrets = Secrets()
        self._clean: set[int] = set()
        """Digests of the messages and tools that hold no secret. Each request repeats most of the last one's."""
        self._known = 0
        self._known_at_first_line: int | None = None
        self._accounts: dict[int | None, int] = {}
        self._failure: OSError | None = None
        try:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            with ExitStack() as draft:
                self._path = Path(file) if live else draft.enter_context(draft_of(file))
                self._file = self._path.open("wb")
                self._draft = draft.pop_all()
        except OSError as error:
            raise self._unwritable(error) from None

    def note_credentials(self, target: str, headers: Mapping[str, str]) -> None:
        self._secrets.note_url(f"//host/{target}")
        for name, value in headers.items():
            # AWS signs each request afresh, so no body can hold its signature, and the secrets would grow with the run.
            self._secrets.note_header(name, value.partition("Signature=")[0] if value.startswith("AWS4-") else value)

    def write(self, exchange: Exchange) -> None:
        body, reply = self._scrubbed(exchange.body or {}), exchange.reply
        entry: dict[str, Any] = _SIGNATURE | {"url": self._secrets.scrub_url(exchange.url)}
        entry |= {"time": exchange.time, "status": 200 if exchange.status is None else exchange.status, "body": body}
        if exchange.caller:
            entry["headers"] = self._headers(exchange.caller)
        if reply and reply.usage:
            answer = {"id": reply.id, "content": reply.content, "usage": usage_fields(reply.usage)}
            entry["response"] = loads(self._secrets.scrub_body(dumps(answer)))
        if self._known_at_first_line is None:
            self._known_at_first_line = self._secrets.known
        try:
            # A client's indentation survives in the body's slices. Inside a string, these two are always escaped.
            self._file.write(dumps(entry).replace(b"\n", b"").replace(b"\r", b"") + b"\n")
            self._file.flush()
        except OSError as error:
            self._failure = error

    def close(self) -> None:
        """Raises InputError if the recording is not whole."""
        try:
            with self._draft:
                self._file.close()
                if self._failure:
                    raise self._failure
                if self._known_at_first_line not in (None, self._secrets.known) and self._path.is_file():
                    self._scrub_again()
        except OSError as error:
            raise self._unwritable(error) from None

    def _scrubbed(self, body: Body) -> Body:
        """Only what has not been seen before is searched, or a long loop would cost the square of its length."""
        if self._known != self._secrets.known or len(self._clean) > _MOST_REMEMBERED:
            self._known, self._clean = self._secrets.known, set()
        digests = {key: list(map(digest, items)) for key, items in body.items() if isinstance(items, list)}
        unseen = {key: [n for n, item in enumerate(items) if item not in self._clean] for key, items in digests.items()}
        part = body | {key: [body[key][n] for n in positions] for key, positions in unseen.items()}
        scrubbed = slice_text(self._secrets.scrub_body(dumps(part)))
        if self._known != self._secrets.known or scrubbed.keys() != body.keys():
            return slice_text(self._secrets.scrub_body(dumps(body)))
        for key, positions in unseen.items():
            items = body[key].copy()
            for position, item in zip(positions, scrubbed[key], strict=True):
                if item == items[position]:
                    self._clean.add(digests[key][position])
                items[position] = item
            scrubbed[key] = items
        return scrubbed

    def _headers(self, caller: Caller) -> dict[str, str]:
        """What decides which cache a request meets. Accounts are only numbered."""
        account = self._accounts.setdefault(caller.account, len(self._accounts) + 1)
        betas = self._secrets.scrub_header(",".join(sorted(caller.betas)))
        headers = {"authorization": f"{HIDDEN}-{account}" if caller.account else "", "anthropic-beta": betas}
        return {"content-type": "application/json"} | {name: value for name, value in headers.items() if value}

    def _scrub_again(self) -> None:
        """A prompt may hold a secret that only a later request showed to be one."""
        with draft_of(self._path) as draft, self._path.open("rb") as lines, draft.open("wb") as scrubbed:
            for line in lines:
                text = self._secrets.scrub_again(line.decode("utf-8", "surrogateescape"))
                scrubbed.write(text.encode("utf-8", "surrogateescape"))

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"cannot write the recording: {error.strerror}", self._name)
