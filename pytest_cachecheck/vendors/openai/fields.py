"""The cache's fields at the top level of a request."""

from ...jsonio import Body, Json, thaw

OPTIONS, RETENTION, KEY = "prompt_cache_options", "prompt_cache_retention", "prompt_cache_key"


def object_in(body: Body, key: str) -> Json:
    value = thaw(body.get(key))
    return value if isinstance(value, dict) else {}
