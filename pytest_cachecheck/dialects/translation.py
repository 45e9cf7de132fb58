"""The pieces of a request in the Messages shape, for the dialects that translate to it."""

from ..jsonio import Json


def present(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value is not None and value != []}


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def media_block(kind: str, media_type: str, data: str) -> Json:
    return {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}}
