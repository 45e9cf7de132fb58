"""A letter for each block, which is all that a cache needs to know of it. A message's last block has a capital."""

TOOL, SYSTEM, USER, ASSISTANT, CALL, RESULT, THINKING = "tsuacrk"
HIDDEN = "-"
"""The block is sent, but the provider leaves it out of the prompt."""

_FROM_ASSISTANT = "aAcCkK" + HIDDEN
_FROM_OTHERS = "tTsSuUrR" + HIDDEN

_BY_KIND = {"tool_use": CALL, "tool_result": RESULT, "thinking": THINKING, "redacted_thinking": THINKING}
_BY_ROLE = {"tool": TOOL, "system": SYSTEM, "assistant": ASSISTANT}


def letter(kind: str, role: str) -> str:
    return _BY_KIND.get(kind) or _BY_ROLE.get(role, USER)


def before_last_reply(letters: str) -> int:
    """Index of the block ahead of the assistant's last run of blocks, where the previous request ended; or -1."""
    return len(letters.rstrip(_FROM_OTHERS).rstrip(_FROM_ASSISTANT)) - 1


def of_message(letters: str) -> str:
    return letters[:-1] + letters[-1:].upper()
