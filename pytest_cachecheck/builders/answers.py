"""What a Python builder gave, as JSON that can leave its process."""

from ..jsonio import Json
from . import BuilderError, Built, Hung, Unsupported


def answer_for(failure: Unsupported | BuilderError) -> Json:
    if isinstance(failure, Unsupported):
        return {"unsupported": str(failure)}
    return {"error": failure.message, "output": failure.output, "fix": failure.fix, "hung": isinstance(failure, Hung)}


def built_from(answer: Json, stderr: str = "") -> Built:
    """Raises what the builder's own process did."""
    if "error" in answer:
        raise (Hung if answer["hung"] else BuilderError)(answer["error"], stderr + answer["output"], answer["fix"])
    if "unsupported" in answer:
        raise Unsupported(answer["unsupported"])
    return Built(answer["body"], answer["url"], answer["only_messages"])
