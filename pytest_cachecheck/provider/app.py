"""What stands behind the listener: it keeps the clock, queues requests, and has an answer for whatever goes wrong."""

import time
from collections.abc import Callable, Mapping
from threading import Condition, Lock

from msgspec.structs import replace

from ..errors import InputError
from ..jsonio import Body, slice_text, thaw
from ..model import Caller
from . import utilities
from .apis.messages import MESSAGES
from .apis.responses import RESPONSES
from .core import Provider
from .endpoints import ServedEndpoint, endpoint_at, path_of
from .script import Script
from .terms import Refusal, Response, json_response

_SCRIPT, _ADVANCE = "/cachecheck/script", "/cachecheck/advance"
_MOST_WAITS = 10
_YEAR = 365 * 24 * 3600


class App:
    def __init__(self, provider: Provider, clock: Callable[[], float] = time.time) -> None:
        self.lock = Lock()
        """Hold it to read the provider or its log."""
        self._provider = provider
        self._clock = clock
        self._seconds_ahead = 0.0
        self._requests = 0

    def now(self) -> float:
        return self._clock() + self._seconds_ahead

    def advance(self, seconds: object) -> None:
        if not isinstance(seconds, int | float) or not 0 <= seconds <= _YEAR:
            raise InputError("the clock advances by a number of seconds, from 0 up to a year")
        self._seconds_ahead += seconds
        if meter := self._provider.request_log.meter:
            meter.advance(seconds)

    def respond(self, method: str, target: str, headers: Mapping[str, str], body: bytes) -> Response:
        path = path_of(target)
        endpoint = endpoint_at(path)
        with self.lock:
            if method == "POST" and endpoint:
                return self._serve(endpoint, target, headers, body)
            if method == "POST" and path in (_SCRIPT, _ADVANCE):
                return self._control(path, body)
            self._provider.request_log.other_traffic += 1
            if utility := self._utility(method, path, headers, body):
                return utility
        return endpoint.api.error(Refusal("Method Not Allowed", 405)) if endpoint else _NOT_FOUND

    def refuse(self, target: str, refusal: Refusal) -> Response:
        """Answer a request that never arrived whole."""
        with self.lock:
            if endpoint := endpoint_at(path_of(target)):
                return self._unusable(endpoint, self._next_number(), refusal)
            self._provider.request_log.other_traffic += 1
        return MESSAGES.error(refusal)

    def _serve(self, endpoint: ServedEndpoint, target: str, headers: Mapping[str, str], body: bytes) -> Response:
        number = self._next_number()
        try:
            self._provider.request_log.arrived(target, headers)
            response = self._provider.serve(endpoint, _sliced(body), number, self.now(), Caller.of(headers))
        except Exception as error:
            response = self._unusable(endpoint, number, _as_refusal(error))
        if stopped := self._provider.runaway.note_status(response.status):
            response = endpoint.api.error(stopped)
        if response.on_start:
            self._wait_for_the_rest_of_a_burst()
            response.on_start()
        return replace(response, headers=(*response.headers, (endpoint.api.request_id, f"req_fake{number + 1:06}")))

    def _wait_for_the_rest_of_a_burst(self) -> None:
        """Let go of the lock until requests stop coming. A client that waits for each answer is only delayed."""
        for _ in range(_MOST_WAITS):
            seen = self._requests
            Condition(self.lock).wait(self._provider.player.script.latency)
            if self._requests == seen:
                break

    def _next_number(self) -> int:
        self._requests += 1
        return self._requests - 1

    def _unusable(self, endpoint: ServedEndpoint, number: int, refusal: Refusal) -> Response:
        self._provider.request_log.refused(number, refusal)
        return endpoint.api.error(refusal)

    def _utility(self, method: str, path: str, headers: Mapping[str, str], body: bytes) -> Response | None:
        if method == "GET":
            return utilities.answer_get(path, headers)
        answer = next((answer for ending, answer in utilities.POSTED.items() if path.endswith(ending)), None)
        try:
            return answer and answer(_sliced(body), self._provider.request_log.other_traffic, self.now())
        except Exception as error:
            return RESPONSES.error(_as_refusal(error))

    def _control(self, path: str, body: bytes) -> Response:
        """What the fixture's methods do, for tests in other languages."""
        try:
            fields = thaw(_sliced(body))
            if path == _SCRIPT:
                self._provider.player.load(Script.parse(fields))
            else:
                self.advance(fields.get("seconds"))
        except Exception as error:
            return MESSAGES.error(_as_refusal(error))
        return json_response({})


_NOT_FOUND = MESSAGES.error(Refusal("Not Found", 404))


def _sliced(body: bytes) -> Body:
    try:
        return slice_text(body)
    except ValueError:
        raise Refusal("The request body is not a valid JSON object.") from None


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case InputError():
            return Refusal(error.message)
        case RecursionError():
            return Refusal("the request is nested too deeply")
        case UnicodeError():
            return Refusal("the request body is not valid UTF-8")
    # A dropped connection would be retried in silence, and the run might pass with this request unjudged.
    return Refusal(f"internal error in the fake provider ({type(error).__name__}); please report it", 500)
