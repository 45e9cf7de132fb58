"""Where credentials travel: which headers, parameters and fields hold them. It keeps no state."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from .rewriting import Keys

HIDDEN = "REDACTED"

SHORTEST_SECRET = 4
TOO_LONG_FOR_CHANCE = 8
"""A shorter secret is looked for only as a whole word."""
# A stand-in such as `test-key` or `password` is also ordinary text, which a prompt or a URL may hold by chance.
PLAIN_WORDS = re.compile(r"[A-Z]?[a-z_ -]{,19}|[A-Z_]{,19}")
GENERATED = re.compile(
    r"""(?<![\w+-])
    (?= [\w+-]*? (?<![^\W_]) (?=[^\W_]{9}) . [a-z]* [\dA-Z] )  # it has a long part that is neither a word nor a date
    [\w+-]{16,}""",
    re.A | re.X,
)
"""A run of characters such as a machine makes for a key. A name such as `claude-3-5-sonnet-20241022` is none."""

_CREDENTIAL = r"""(?: token | secrets? | assertion | passw(?:or)?ds? | passphrase | authorization | credentials? | jwt
      | (?:api|access|secret|private|subscription|signing|encryption|master|account)[_-]?keys? | access_?key_?id )
    (?: [_-]? (?:string|binary|value|text|data|pem|base64) )?
    | connection[_-]?string"""
_OWNER = r"(?:organi[sz]ation|workspace|account)_?id"
_FIELD = rf"(?: [\w-]{{,40}}? (?:{_CREDENTIAL}) | {_OWNER} )"
_FIELD_NAME = re.compile(_FIELD, re.I | re.X)
# Cloud clients trade one credential for another (OAuth, STS) before they call the model: in JSON, XML or a form.
_BEFORE_VALUE = r""" "\s*:\s*" | (?:\]|%5D)? (?:(?:\[|%5B) value (?:\]|%5D))? = | > (?:\s*<value>)? """
FIELD_IN_TEXT = re.compile(rf"""(?<![\w/-]) ({_FIELD}) ({_BEFORE_VALUE}) (?!{HIDDEN}) ([^"&<\s]+)""", re.I | re.X)
FIELD_IN_MULTIPART = re.compile(rf"""(?<=;\ name=") ({_FIELD}) ("\r\n (?:.+\n)*? \r\n) ([^\r]+)""", re.I | re.X)
_HEADER_OR_PARAMETER = re.compile(
    r"auth(?!or(?!i[sz]))|key(?!word)|token(?!s)|secret|passw|cookie|credential|signature|^sig$"
)
OWNER_NAME = re.compile(r"(?:organi[sz]ation|workspace|account)(?!.*(?:key|token|secret))", re.I)
NO_CREDENTIAL = re.compile(
    r"(?:idempotency|cache|routing|partition|page|next|continuation|eos|stop)[_-]?(?:key|token)$", re.I
)

# The answers of AWS's parameter store, HashiCorp's Vault, Kubernetes, and Azure's and Google's vaults, in that order.
VAULT = re.compile(r'"SecureString"|"lease_duration"|"kind":\s*"Secret(?:List)?"|"(?:id|name)":\s*"[^"]*/secrets/')
_VALUE_NAMES = frozenset(("value", "data"))
_NAME_PART = r"(?:[a-z\d]{1,8}|[a-z]{9,})"
# A time, a schema's reference, an address, or a name such as a region's or a model's.
_DESCRIPTION = re.compile(rf"\d{{4}}-\d\d-\d\d[T ]|#/|\w+://|{_NAME_PART}(?:[-._/:@]{_NAME_PART})+\Z")


def carries_credential(name: str) -> bool:
    """`name` is that of a header, or of a parameter of a URL that is requested."""
    return bool(_HEADER_OR_PARAMETER.search(name.lower())) and not NO_CREDENTIAL.search(name)


@lru_cache(maxsize=4096)
def is_credential_field(name: str) -> bool:
    return bool(_FIELD_NAME.fullmatch(name)) and not NO_CREDENTIAL.search(name)


def is_under_credential(keys: Keys, *, in_vault: bool) -> bool:
    """Whether one of these keys of a JSON document names a credential."""
    return any(is_credential_field(key) or (in_vault and key.lower() in _VALUE_NAMES) for key in keys)


def names_the_value(name: str) -> bool:
    """Whether this key, somewhere under a credential's name, holds the secret itself."""
    return is_credential_field(name) or name.lower() in _VALUE_NAMES


def may_be_secret(value: str) -> bool:
    """`value` is under a credential's name. A client that replays needs the others there, such as type and expiry."""
    if _DESCRIPTION.match(value):
        return False
    return bool(GENERATED.search(value)) or (" " not in value and is_no_word(value, TOO_LONG_FOR_CHANCE))


def is_for_mcp_server(keys: Keys) -> bool:
    """The Responses API takes a server's token and headers among the tools, and never shows them to the model."""
    return keys[-2:] == ("tools", "authorization") or keys[-3:-1] == ("tools", "headers")


def is_mcp_url(keys: Keys) -> bool:
    return keys[-2:] in (("mcp_servers", "url"), ("tools", "server_url"))


def cookies(header: str) -> list[str]:
    return [cookie.partition("=")[2].strip('" ') for cookie in header.split(";")]


def credentials_in(value: str) -> Iterator[str]:
    """What may be repeated of a value such as `Bearer KEY`."""
    scheme, _, credential = value.strip().partition(" ")
    if scheme.startswith("AWS4-"):
        yield from re.findall(r"(?<=Credential=)[^/]+|(?<=Signature=)[^,\s]+", credential)
        return
    credential = credential if credential and scheme.replace("-", "").isalpha() else value.strip()
    yield credential
    with suppress(ValueError):
        decoded = b64decode(credential, validate=True).decode().strip()
        if scheme.lower() == "basic":
            user, _, password = decoded.partition(":")
            yield password or user
        elif decoded.isascii() and decoded.isprintable() and len(decoded) >= TOO_LONG_FOR_CHANCE:
            yield decoded


def is_no_word(value: str, shortest: int) -> bool:
    return len(value) >= shortest and not PLAIN_WORDS.fullmatch(value)
