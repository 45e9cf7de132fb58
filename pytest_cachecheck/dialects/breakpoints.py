"""`prompt_cache_breakpoint`, the marker that chat and Responses spell alike."""

from ..jsonio import Json
from ..model import Breakpoint
from ..shapes import marker_fault
from .draft import Draft

BREAKPOINT = "prompt_cache_breakpoint"


def read_breakpoint(part: Json, path: str, draft: Draft) -> None:
    """OpenAI's marker on the latest block, as the route takes it. A lifetime left empty is the request's."""
    marker, pointer, reading = part.get(BREAKPOINT), f"{path}/{BREAKPOINT}", draft.reading
    if marker is None:
        return
    if reading.takes_cache_control:
        if reading.takes_openai_marker and part.get("cache_control") is None:
            draft.mark(pointer, {"type": "ephemeral"})
    elif reading.refuses_breakpoints != "no":
        what = f"this model does not take `{BREAKPOINT}` here"
        draft.flaw("unsupported", pointer, what, certain=reading.refuses_breakpoints == "yes")
    elif reading.takes_breakpoints:
        if fault := marker_fault("breakpoint", marker):
            draft.flaw("malformed", pointer + fault[0], fault[1], certain=reading.validates == "yes")
        add_breakpoint(pointer, draft, "" if fault else marker.get("ttl") or "")


def add_breakpoint(pointer: str, draft: Draft, ttl: str = "") -> None:
    draft.breakpoints.append(Breakpoint(len(draft.blocks) - 1, ttl, pointer))


def note_stray_breakpoint(holder: Json, path: str, where: str, draft: Draft) -> None:
    if holder.get(BREAKPOINT) is not None:
        draft.flaw("misplaced", f"{path}/{BREAKPOINT}", f"on {where} instead of a content part", certain=False)
