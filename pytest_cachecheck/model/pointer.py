"""JSON Pointers (RFC 6901) into a user's request body."""


def step(key: object) -> str:
    """One step of a pointer."""
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


def keys(pointer: str) -> list[str]:
    return [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]


def readable(pointer: str) -> str:
    """`/messages/0/content/1` as `messages[0].content[1]`."""
    return "".join(f"[{key}]" if key.isdecimal() else f".{key}" for key in keys(pointer)).removeprefix(".")
