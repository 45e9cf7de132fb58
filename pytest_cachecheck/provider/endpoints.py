"""Which API a path belongs to, and which real URL it stands in for."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ..dialects import address_of
from ..facts import PLATFORMS, openai_version
from ..jsonio import Body
from .apis.bedrock import CONVERSE, INVOKE_MODEL
from .apis.chat import CHAT
from .apis.common import Api
from .apis.messages import MESSAGES
from .apis.responses import RESPONSES
from .terms import Refusal, RequestOptions


class ServedEndpoint(Struct, frozen=True):
    api: Api
    platform: str
    required: tuple[str, ...] = ()
    """Fields that the body must have."""
    stream: bool | None = None
    """None where the body decides."""
    count_field: str | None = None
    """For an endpoint that only counts tokens, what its answer calls them."""
    url: str = ""
    """The path at the platform's own host, which is how the engine tells whose rules apply."""

    def url_for(self, model: str) -> str:
        """A request for one of OpenAI's models goes to OpenAI, unless its path names a platform."""
        if self.platform == "gateway" and "/" not in model and openai_version(model):
            return self.url.replace("gateway", PLATFORMS["openai"].hosts[0], 1)
        return self.url

    def options(self, body: Body) -> RequestOptions:
        """Raises Refusal for parameters that this endpoint would not take."""
        for field in self.required:
            if body.get(field) in (None, ""):
                raise Refusal(f"{field}: Field required")
        return self.api.options(body)


_INVOKE = ("anthropic_version", "max_tokens")
# By the names of the dialects' endpoints.
_ENDPOINTS = {
    "messages": ServedEndpoint(MESSAGES, "anthropic", ("model", "max_tokens")),
    "count": ServedEndpoint(MESSAGES, "anthropic", ("model",), count_field="input_tokens"),
    "vertex-count": ServedEndpoint(MESSAGES, "vertex", ("model",), count_field="input_tokens"),
    "vertex": ServedEndpoint(MESSAGES, "vertex", _INVOKE),
    "vertex-stream": ServedEndpoint(MESSAGES, "vertex", _INVOKE),
    "invoke": ServedEndpoint(INVOKE_MODEL, "bedrock", _INVOKE, stream=False),
    "invoke-stream": ServedEndpoint(INVOKE_MODEL, "bedrock", _INVOKE, stream=True),
    "converse": ServedEndpoint(CONVERSE, "bedrock", stream=False),
    "converse-stream": ServedEndpoint(CONVERSE, "bedrock", stream=True),
    "bedrock-count": ServedEndpoint(CONVERSE, "bedrock", count_field="inputTokens"),
    "chat": ServedEndpoint(CHAT, "gateway", ("model",)),
    "responses": ServedEndpoint(RESPONSES, "gateway", ("model",)),
}
_MAX_PATH = 4096


def path_of(target: str) -> str:
    return target.partition("?")[0].rstrip("/")


@lru_cache(maxsize=256)
def endpoint_at(path: str) -> ServedEndpoint | None:
    """A path that starts with a platform's name, such as `/openrouter/...`, gets that platform's rules."""
    known = address_of(path).endpoint if len(path) <= _MAX_PATH else None
    if known is None or (endpoint := _ENDPOINTS.get(known.name)) is None:
        return None
    platform = PLATFORMS.get(path.lstrip("/").partition("/")[0]) or PLATFORMS[endpoint.platform]
    host = platform.hosts[0] if platform.hosts else "gateway"
    return replace(endpoint, platform=platform.name, url=f"https://{host}{path}")
