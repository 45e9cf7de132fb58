"""Finds the credentials in HTTP traffic, and removes them from whatever is to be stored.

A credential is known by where it travels: a header, query parameter or field that is named as one. From then on it is
known by its value, wherever that turns up. Scrubbing what has been scrubbed changes nothing.
"""

import html
import json
import re
from base64 import b64decode, b64encode
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from ..jsonio import slice_text
from . import rewriting
from .rewriting import Keys
from .streamed import replace_across_events

HIDDEN = "REDACTED"

_SHORTEST_SECRET = 4
_TOO_LONG_FOR_CHANCE = 8
"""A shorter secret is looked for only as a whole word."""
# A stand-in such as `test-key` or `password` is also ordinary text, which a prompt or a URL may hold by chance.
_PLAIN_WORDS = re.compile(r"[A-Z]?[a-z_ -]{,19}|[A-Z_]{,19}")

_CREDENTIAL = r"""token | secret | assertion | password | passwd | authorization
    | (?:api|access|secret|private|subscription)[_-]?key | access_?key_?id"""
_OWNER = r"(?:organi[sz]ation|workspace|account)_?id"
_FIELD = rf"(?: [\w-]{{,40}}? (?:{_CREDENTIAL}) | {_OWNER} )"
_FIELD_NAME = re.compile(_FIELD, re.I | re.X)
# Cloud clients trade one credential for another (OAuth, STS) before they call the model: in JSON, XML or a form.
_FIELD_IN_TEXT = re.compile(rf"""(?<![\w/-]) ({_FIELD}) ("\s*:\s*" | [=>]) ([^"&<\s]+)""", re.I | re.X)
_FIELD_IN_MULTIPART = re.compile(rf"""(?<=;\ name=") ({_FIELD}) ("\r\n (?:.+\n)*? \r\n) ([^\r]+)""", re.I | re.X)
_FORM_OR_XML = re.compile(r"[\w.%-]+=\S*\s*\Z|\s*<")
_HEADER_OR_PARAMETER = re.compile(r"auth(?!or(?!i[sz]))|key|token(?!s)|secret|passw|cookie|credential|signature|^sig$")
_OWNER_NAME = re.compile(r"(?:organi[sz]ation|workspace|account)(?!.*(?:key|token|secret))", re.I)
_NO_CREDENTIAL = re.compile(
    r"(?:idempotency|cache|routing|partition|page|next|continuation|eos|stop)[_-]?(?:key|token)$"
)

# Where a model's request or answer holds what people and the model wrote. A field there is data, whatever its name.
_CONVERSATION = frozenset(
    "messages system tools toolConfig output_config output_format response_format "
    "content content_block delta choices output".split()
)
# Other services have fields of these names too.
_RESPONSES_CONVERSATION = _CONVERSATION | {"input", "instructions", "prompt", "text"}
_PRIVATE_PARAMETERS = ("authorization_token", "bucketOwner")
_RESOURCE_PARAMETERS = ("model", "modelId", "invokedModelId", "guardrailIdentifier", "guardrailArn")
_ACCOUNTS = (
    (re.compile(r"(?i)(arn(?::|%3A)aws[\w-]*(?:(?::|%3A)[\w-]*){2}(?::|%3A)|<Account>)\d{12}"), r"\g<1>000000000000"),
    (re.compile(r"(\bprojects/)[^/\s\"]+(?=/locations/)"), rf"\1{HIDDEN}"),
    (re.compile(r"(gateway\.ai\.cloudflare\.com/v1/)[^/\s\"]+"), rf"\1{HIDDEN}"),
)


class Secrets:
    """The credentials seen so far. Show it a request's headers and URL, then pass all that is stored through it."""

    def __init__(self) -> None:
        # Each is replaced whole and never changed, so that other threads can go on reading it.
        self._unmistakable: tuple[str, ...] = ()
        self._ambiguous: tuple[str, ...] = ()
        """Plain words, and the ids of accounts. These stay in prompts, answers and URLs."""

    @property
    def known(self) -> int:
        """How many there are. When it grows, what was scrubbed before may hold a new one."""
        return len(self._unmistakable) + len(self._ambiguous)

    def note_header(self, name: str, value: str) -> None:
        name = name.lower()
        if _carries_credential(name) or _OWNER_NAME.search(name) or value.startswith(("Bearer ", "sk-")):
            self._note(name, _cookies(value) if "cookie" in name else _credentials_in(value))

    def note_url(self, url: str, public: Container[str] = ()) -> None:
        """`public` names the query parameters that are no secret, whatever they are called."""
        parts = urlsplit(url)
        self._note("password", [unquote(parts.password or parts.username or "")])
        for name, _, value in (pair.partition("=") for pair in parts.query.split("&")):
            if name not in public and _carries_credential(name.lower()):
                self._note(name, [value, unquote(value), unquote_plus(value)])

    def scrub_url(self, url: str) -> str:
        """Without user and password. The host is kept, since it tells the platform."""
        parts = urlsplit(_without_accounts(url))
        path, query, fragment = map(self._without_unmistakable, parts[2:])
        return parts._replace(
            netloc=parts.netloc.rpartition("@")[2], path=path, query=query, fragment=fragment
        ).geturl()

    def scrub_header(self, value: str) -> str:
        return self._without_unmistakable(value)

    def scrub_body(self, body: bytes) -> bytes:
        """A request's or a response's body. The credentials in its fields are noted too."""
        known = self.known
        scrubbed = self._body(body)
        # An echo may stand before the field that gives it away.
        return scrubbed if known == self.known else self._body(body)

    def _note(self, name: str, values: Iterable[str]) -> None:
        for value in values:
            is_short = len(value) < _TOO_LONG_FOR_CHANCE
            # A short cookie, or a short value of `x-auth-type`, is a setting.
            is_setting = is_short and not (name == "key" or _is_credential_field(name))
            if len(value) < _SHORTEST_SECRET or is_setting or value == HIDDEN or value in self._unmistakable:
                continue
            is_number = is_short and not any(map(str.isalpha, value))
            if is_number or _PLAIN_WORDS.fullmatch(value) or _OWNER_NAME.search(name):
                self._ambiguous = _longest_first({*self._ambiguous, value})
            else:
                self._unmistakable = _longest_first({*self._unmistakable, *_spellings(value)})

    def _body(self, body: bytes, *, of_model: bool = False) -> bytes:
        if (recompressed := rewriting.inside_compression(body, self._body)) is not None:
            return recompressed
        events, rest = rewriting.aws_frames_in(body)
        frames = b"".join(self._aws_frame(headers, payload) for headers, payload in events)
        text = rest.decode("utf-8", "surrogateescape")
        of_model = of_model or '"messages"' in text or '"usage"' in text
        scrubbed = frames + self._document(text, of_model).encode("utf-8", "surrogateescape")
        if self._unmistakable and (events or "\n" in text):
            return replace_across_events(scrubbed, list(map(_pattern, self._unmistakable)), HIDDEN)
        return scrubbed

    def _aws_frame(self, headers: bytes, payload: bytes) -> bytes:
        for secret in (secret.encode("utf-8", "replace") for secret in self._unmistakable):
            headers = headers.replace(secret, b"*" * len(secret))  # each header states its own length
        return rewriting.aws_frame(headers, self._body(payload, of_model=b":event-type" in headers))

    def _document(self, text: str, of_model: bool) -> str:
        if rewriting.is_json(text):
            return self._json(text, of_model)
        text = _FIELD_IN_MULTIPART.sub(self._noted_and_hidden, text)
        if _FORM_OR_XML.match(text):
            text = _FIELD_IN_TEXT.sub(self._noted_and_hidden, text)
        return "".join(
            prefix + self._json(line, of_model or bool(prefix))
            if rewriting.is_json(line)
            else prefix + self._text(line)
            for prefix, line in rewriting.lines_of(text)
        )

    def _noted_and_hidden(self, field: re.Match[str]) -> str:
        name, separator, value = field.groups()
        # In a page of markup, `api_key=...` is as likely to be sample code, which a prompt may quote.
        if not (separator == "=" and field.string.lstrip().startswith("<")) and not _NO_CREDENTIAL.search(name.lower()):
            self._note(name, [value, unquote_plus(value), html.unescape(value)])
        return name + separator + HIDDEN

    def _json(self, document: str, of_model: bool) -> str:
        is_responses = _is_responses_request(document)
        conversation = _RESPONSES_CONVERSATION if is_responses else _CONVERSATION
        return rewriting.inside_json(document, partial(self._json_string, of_model or is_responses, conversation))

    def _json_string(self, of_model: bool, conversation: frozenset[str], string: str, keys: Keys) -> str:
        """Prompts and answers lose only what is certainly a secret: one changed byte in a history is a finding."""
        name = keys[-1] if keys else ""
        in_conversation = of_model and not conversation.isdisjoint(keys)
        if string and name and not in_conversation and _is_credential_field(name):
            self._note(name, _credentials_in(string))
            return HIDDEN
        if string and name and _is_for_mcp_server(keys):
            self.note_header(name, string)
            return HIDDEN
        if string and name in _PRIVATE_PARAMETERS:
            return HIDDEN
        if of_model and keys == ("bytes",):  # InvokeModel wraps each of the model's own events
            with suppress(ValueError):
                return b64encode(self._body(b64decode(string, validate=True), of_model=True)).decode()
        if name and not in_conversation and (not of_model or "error" in keys):
            return self._text(string, is_error="error" in keys)
        is_resource = name in _RESOURCE_PARAMETERS and string.startswith("arn:")
        return self._without_unmistakable(_without_accounts(string) if is_resource else string)

    def _text(self, text: str, *, is_error: bool = False) -> str:
        text = _FIELD_IN_TEXT.sub(rf"\1\2{HIDDEN}", self._without_unmistakable(_without_accounts(text)))
        for secret in self._ambiguous:
            # As a whole word, and not as the name of a field. A word such as `test` is an echo only in an error.
            if secret in text and (is_error or len(secret) >= _TOO_LONG_FOR_CHANCE):
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w=>-])", HIDDEN, text)
        return text

    def _without_unmistakable(self, text: str) -> str:
        for secret in self._unmistakable:
            if secret in text:
                text = re.sub(_pattern(secret), HIDDEN, text)
        return text


def _is_responses_request(document: str) -> bool:
    """By itself, or as the `body` of a line of a batch. An embedding's passes too, and its input is as much data."""
    with suppress(ValueError):
        fields = slice_text(document) if '"input"' in document else {}
        bodies = (body for body in (fields, fields.get("body")) if isinstance(body, dict))
        return any(
            isinstance(body.get("input"), str | list) and ("model" in body or "prompt" in body) for body in bodies
        )
    return False


def _carries_credential(name: str) -> bool:
    return bool(_HEADER_OR_PARAMETER.search(name)) and not _NO_CREDENTIAL.search(name)


def _is_credential_field(name: str) -> bool:
    return bool(_FIELD_NAME.fullmatch(name)) and not _NO_CREDENTIAL.search(name.lower())


def _is_for_mcp_server(keys: Keys) -> bool:
    """The Responses API takes a server's token and headers among the tools, and never shows them to the model."""
    return keys[-2:] == ("tools", "authorization") or keys[-3:-1] == ("tools", "headers")


def _cookies(header: str) -> list[str]:
    return [cookie.partition("=")[2].strip('" ') for cookie in header.split(";")]


def _credentials_in(value: str) -> Iterator[str]:
    """What may be repeated of a value such as `Bearer KEY`."""
    scheme, _, credential = value.strip().partition(" ")
    if scheme.startswith("AWS4-"):
        yield from re.findall(r"(?<=Credential=)[^/]+|(?<=Signature=)[^,\s]+", credential)
        return
    yield credential if credential and scheme.replace("-", "").isalpha() else value.strip()
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = b64decode(credential).decode().partition(":")
            yield password or user


def _spellings(secret: str) -> set[str]:
    """As it is, and as a URL, a page, or JSON within JSON would hold it."""
    raw, escaped = secret.encode("utf-8", "replace"), json.dumps(secret)[1:-1]
    return {secret, quote(raw), quote_plus(raw), html.escape(secret), escaped, escaped.replace("/", r"\/")}


def _pattern(secret: str) -> str:
    if len(secret) >= _TOO_LONG_FOR_CHANCE:
        return re.escape(secret)
    # A word also starts after an escape, in JSON or in a URL.
    return rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})){re.escape(secret)}(?![A-Za-z0-9])"


def _longest_first(secrets: set[str]) -> tuple[str, ...]:
    """So that a secret that holds another goes whole."""
    return tuple(sorted(secrets, key=lambda secret: (-len(secret), secret)))


def _without_accounts(text: str) -> str:
    for pattern, replacement in _ACCOUNTS:
        text = pattern.sub(replacement, text)
    return text
