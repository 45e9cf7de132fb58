"""One API's cache field in a request to another, as when a gateway passes a client's fields on."""

from collections.abc import Container

from ..jsonio import Body
from ..model import Flaw
from ..model.pointer import step


def foreign_cache_fields(holder: Body, base: str, own: Container[str], *, certain: bool) -> list[Flaw]:
    """`base` points to the holder, and `own` are the cache fields that its API has."""
    return [
        Flaw("option", base + step(key), f"this API has no field `{key}`", certain)
        for key in holder
        if "cach" in key and key not in own
    ]
