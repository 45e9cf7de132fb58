"""An agent's log states a setting once, on a line of its own. Each call is told here what held when it was made."""

from ..jsonio import Json

STATE = "@state"
"""The key under which a call's entry gets what earlier lines stated, and the `events` since the call before."""
_SETTINGS = ("model", "thinking")


class Sessions:
    """One file's, whose lines must come in the order of writing."""

    def __init__(self) -> None:
        self._stated: dict[object, Json] = {}
        self._at_last_call: dict[object, Json] = {}

    def note(self, session: object, stated: Json) -> None:
        """`session` is None where lines do not name theirs. A `compaction` is stated as any value that is new."""
        known = self._stated.get(session, {})
        if not stated.items() <= known.items():
            self._stated[session] = known | stated

    def at_call(self, session: object) -> Json:
        """Calls share the result, so it must not be changed."""
        now, before = self._stated.get(session, {}), self._at_last_call.get(session, {})
        self._at_last_call[session] = now
        if now is before:
            return now
        events = ["compaction"] if now.get("compaction") != before.get("compaction") else []
        if before and now.get("session") == before.get("session"):
            events += (name for name in _SETTINGS if now.get(name) != before.get(name))
        return now | {"events": tuple(events)}
