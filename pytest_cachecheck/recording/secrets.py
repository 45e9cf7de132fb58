"""Removes the credentials in HTTP traffic from whatever is to be stored.

A credential is known by where it travels: a header, a part of a URL or a field that is named as one. From then on it is
known by its value, wherever that turns up. Scrubbing what has been scrubbed changes nothing.
"""

import html
import re
from base64 import b64decode, b64encode
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, urlsplit

from xxhash import xxh3_128_intdigest

from .. import aws_frames
from ..jsonio import slice_text
from . import credentials, rewriting, urls
from .copies import Copies
from .credentials import GENERATED, HIDDEN, OWNER_NAME, TOO_LONG_FOR_CHANCE
from .rewriting import Edit, Keys
from .streamed import edit_across_events, is_piece_of_answer

_FORM_OR_XML = re.compile(r"[\w.%\[\]-]+=\S*\s*\Z|\s*<")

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


class _Document(NamedTuple):
    """What kind of JSON is being scrubbed."""

    of_model: bool
    conversation: frozenset[str]
    of_vault: bool


class Secrets:
    """The credentials seen so far. Show it a request's headers and URL, then pass all that is stored through it."""

    def __init__(self) -> None:
        self._unmistakable = Copies()
        self._ambiguous: tuple[str, ...] = ()
        """Plain words, the ids of accounts, and what only may be a key. These stay in prompts, answers and URLs."""
        self._numbers: dict[int, int] = {}

    @property
    def known(self) -> int:
        """How many secrets are known. When this grows, text that was scrubbed before may hold a new secret."""
        return len(self._unmistakable.spellings) + len(self._ambiguous)

    def note_header(self, name: str, value: str) -> None:
        name = name.lower()
        if credentials.carries_credential(name) or OWNER_NAME.search(name) or value.startswith(("Bearer ", "sk-")):
            self._note(name, credentials.cookies(value) if "cookie" in name else credentials.credentials_in(value))

    def note_url(self, url: str, public: Container[str] = ()) -> None:
        """`url` is being requested. `public` names the parameters that are no secret, whatever they are called."""
        parts = urlsplit(url)
        self._note("password", [unquote(parts.password or parts.username or "")])
        for name, _, value in (pair.partition("=") for pair in re.split("[&?]", f"{parts.query}&{parts.fragment}")):
            if name not in public and credentials.carries_credential(name):
                self._note(name, [value, unquote(value), unquote_plus(value)])

    def scrub_url(self, url: str) -> str:
        """The URL without user, password and secrets. The host is kept, since it tells the platform."""
        parts = urlsplit(_without_accounts(url))
        path, query, fragment = map(self._without_unmistakable, parts[2:])
        # No server is sent a fragment, so nothing is matched by it, and it can lose whatever may be a key.
        fragment = GENERATED.sub(HIDDEN, credentials.FIELD_IN_TEXT.sub(rf"\1\2{HIDDEN}", fragment))
        return parts._replace(
            netloc=parts.netloc.rpartition("@")[2], path=path, query=query, fragment=fragment
        ).geturl()

    def scrub_header(self, value: str) -> str:
        return self._without_unmistakable(_edited(value, self._url_edits(value)))

    def scrub_body(self, body: bytes) -> bytes:
        """A request's or a response's body. The credentials in its fields are noted too."""
        known = self.known
        scrubbed = self._body(body)
        # An echo may stand before the field that gives it away.
        return scrubbed if known == self.known else self._body(body)

    def scrub_again(self, scrubbed: str) -> str:
        """For a model's traffic that was scrubbed when fewer secrets were known."""
        return _edited(scrubbed, self._unmistakable.edits(scrubbed, self._numbered))

    def _note(self, name: str, values: Iterable[str], *, is_certain: bool = True) -> None:
        for value in values:
            is_short = len(value) < TOO_LONG_FOR_CHANCE
            # A short cookie, or a short value of `x-auth-type`, is a setting.
            is_setting = is_short and not (name == "key" or credentials.is_credential_field(name))
            is_known = value.startswith(HIDDEN) or value in self._unmistakable.spellings
            if len(value) < credentials.SHORTEST_SECRET or is_setting or is_known:
                continue
            is_number = is_short and not any(map(str.isalpha, value))
            if not is_certain or is_number or credentials.PLAIN_WORDS.fullmatch(value) or OWNER_NAME.search(name):
                # Longest first, so that a secret that holds another goes whole.
                self._ambiguous = tuple(sorted({*self._ambiguous, value}, key=lambda secret: (-len(secret), secret)))
            else:
                self._unmistakable.add(value)

    def _numbered(self, secret: str) -> str:
        """Each secret gets its own stand-in, so that a prompt whose signed link changes is still seen to change."""
        digest = xxh3_128_intdigest(secret.encode("utf-8", "replace"))
        number = self._numbers.setdefault(digest, len(self._numbers) + 1)
        return HIDDEN if number == 1 else f"{HIDDEN}-{number}"

    def _body(self, body: bytes, *, of_model: bool = False) -> bytes:
        if (recompressed := rewriting.inside_compression(body, self._body)) is not None:
            return recompressed
        # First, since an event by itself would lose the start of a secret and leave the rest.
        events, rest = aws_frames.frames_in(body)
        if events or b"\n" in rest.rstrip():
            events, rest = aws_frames.frames_in(edit_across_events(body, self._streamed_edits))
        frames = b"".join(self._aws_frame(headers, payload) for headers, payload in events)
        text = rest.decode("utf-8", "surrogateescape")
        of_model = of_model or '"messages"' in text or '"usage"' in text
        return frames + self._document(text, of_model).encode("utf-8", "surrogateescape")

    def _streamed_edits(self, text: str, keys: Keys) -> Iterator[Edit]:
        if is_piece_of_answer(keys):
            return self._prompt_edits(text)
        return self._unmistakable.edits(text, self._numbered)

    def _aws_frame(self, headers: bytes, payload: bytes) -> bytes:
        for secret in sorted((it.encode("utf-8", "replace") for it in self._unmistakable.spellings), key=len)[::-1]:
            headers = headers.replace(secret, b"*" * len(secret))  # each header states its own length
        return aws_frames.frame(headers, self._body(payload, of_model=b":event-type" in headers))

    def _document(self, text: str, of_model: bool) -> str:
        if rewriting.is_json(text):
            return self._json(text, of_model)
        text = credentials.FIELD_IN_MULTIPART.sub(self._noted_and_hidden, text)
        if _FORM_OR_XML.match(text):
            text = credentials.FIELD_IN_TEXT.sub(self._noted_and_hidden, text)
        return "".join(
            prefix + self._json(line, of_model or bool(prefix))
            if rewriting.is_json(line)
            else prefix + self._text(line)
            for prefix, line in rewriting.lines_of(text)
        )

    def _noted_and_hidden(self, field: re.Match[str]) -> str:
        name, separator, value = field.groups()
        # In a page of markup, `api_key=...` is as likely to be sample code, which a prompt may quote.
        is_sample = separator == "=" and field.string.lstrip().startswith("<")
        if not is_sample and not credentials.NO_CREDENTIAL.search(name):
            self._note(name, [value, unquote_plus(value), html.unescape(value)])
        return name + separator + HIDDEN

    def _json(self, text: str, of_model: bool, within: Keys = ()) -> str:
        """`within` are the keys that lead to it, if it is itself a string in JSON."""
        is_responses = _is_responses_request(text)
        of_model = of_model or is_responses
        document = _Document(
            of_model,
            _RESPONSES_CONVERSATION if is_responses else _CONVERSATION,
            not of_model and credentials.VAULT.search(text) is not None,
        )
        return rewriting.inside_json(text, lambda string, keys: self._json_string(document, string, (*within, *keys)))

    def _json_string(self, document: _Document, string: str, keys: Keys) -> str:
        """Prompts and answers lose only what is certainly a secret: one changed byte in a history is a finding."""
        name, of_model = keys[-1] if keys else "", document.of_model
        if not string or not name:
            return self._prompt(string) if of_model else self.scrub_header(string)
        if credentials.is_mcp_url(keys):
            return self._mcp_url(string)
        if credentials.is_for_mcp_server(keys):
            self.note_header(name, string)
            return HIDDEN
        if of_model and not document.conversation.isdisjoint(keys):
            return HIDDEN if name in _PRIVATE_PARAMETERS else self._prompt(_without_owner(name, string))
        if credentials.is_under_credential(keys, in_vault=document.of_vault):
            if rewriting.is_json(string):  # as a vault keeps several secrets under one name
                return self._json(string, False, keys)
            if (is_named := credentials.names_the_value(name)) or credentials.may_be_secret(string):
                is_certain = is_named or GENERATED.search(string) is not None
                self._note(name, credentials.credentials_in(string), is_certain=is_certain)
                return HIDDEN
        if name in _PRIVATE_PARAMETERS:
            return HIDDEN
        if of_model and keys == ("bytes",):  # InvokeModel wraps each of the model's own events
            with suppress(ValueError):
                return b64encode(self._body(b64decode(string, validate=True), of_model=True)).decode()
        if of_model and "error" not in keys:
            return self._prompt(_without_owner(name, string))
        if rewriting.is_json(string):
            string = self._json(string, '"messages"' in string, keys)
        return self._text(string, is_error="error" in keys)

    def _mcp_url(self, url: str) -> str:
        with suppress(ValueError):  # it is no URL, which is for the provider to say
            self.note_url(url)
        unnamed = list(urls.unnamed_keys_in(url))
        self._note("", (url[part.start : part.end] for part in unnamed), is_certain=False)
        return _edited(url, [*self._prompt_edits(url), *(self._hiding(url, part) for part in unnamed)])

    def _prompt(self, text: str) -> str:
        return _edited(text, self._prompt_edits(text))

    def _prompt_edits(self, text: str) -> Iterator[Edit]:
        yield from self._url_edits(text)
        yield from self._unmistakable.edits(text, self._numbered)

    def _url_edits(self, text: str) -> Iterator[Edit]:
        return (self._hiding(text, part) for part in urls.credentials_in_urls(text))

    def _hiding(self, text: str, part: urls.UrlPart) -> Edit:
        return Edit(part.start, part.end, self._numbered(unquote(text[part.start : part.end])))

    def _text(self, text: str, *, is_error: bool = False) -> str:
        for start, end, name in urls.credentials_in_urls(text):
            self._note(name, [unquote(text[start:end])] if name else [], is_certain=False)
        text = credentials.FIELD_IN_TEXT.sub(rf"\1\2{HIDDEN}", self.scrub_header(_without_accounts(text)))
        for secret in self._ambiguous:
            # As a whole word, and not as the name of a field. A word such as `test` is an echo only in an error.
            if secret in text and (is_error or len(secret) >= TOO_LONG_FOR_CHANCE):
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w=>-])", HIDDEN, text)
        return text

    def _without_unmistakable(self, text: str) -> str:
        return _edited(text, self._unmistakable.edits(text, lambda _: HIDDEN))


def _edited(text: str, edits: Iterable[Edit]) -> str:
    return rewriting.edited([text], edits)[0]


def _is_responses_request(document: str) -> bool:
    """By itself, or as the `body` of a line of a batch. An embedding's passes too, and its input is as much data."""
    with suppress(ValueError):
        fields = slice_text(document) if '"input"' in document else {}
        bodies = (body for body in (fields, fields.get("body")) if isinstance(body, dict))
        return any(
            isinstance(body.get("input"), str | list) and ("model" in body or "prompt" in body) for body in bodies
        )
    return False


def _without_owner(name: str, value: str) -> str:
    return _without_accounts(value) if name in _RESOURCE_PARAMETERS and value.startswith("arn:") else value


def _without_accounts(text: str) -> str:
    for pattern, replacement in _ACCOUNTS:
        text = pattern.sub(replacement, text)
    return text
