"""Notes on a request what serving its agent again must know, and cannot work out from that agent's prompts."""

from msgspec.structs import replace

from ..conversations.changes import compare
from ..costs.sent import SentRequest
from ..rules import Turn


def note_place(request: SentRequest, turn: Turn) -> None:
    prompt, place, own = turn.prompt, turn.place, turn.own
    request.number, request.recorded, request.simulated_hit = own.number, own.recorded, turn.outcome.hit
    request.bases, request.seeds, request.recorded_setup = prompt.bases, prompt.seeds, prompt.setup
    request.new_blocks = len(prompt.blocks) - 1 - place.sent_before
    if reply := turn.exchange.reply:
        if (tariff := prompt.route.tariff.as_served(reply)) is not prompt.route.tariff:
            request.route = replace(prompt.route, tariff=tariff)
        if reply.iterations and not reply.iterations[0].aside:  # only the first has the prompt as it was sent
            request.recorded = reply.iterations[0].usage
    if place.parent:
        request.parent = place.parent.number
    if (earlier := place.parent or place.source) and earlier.agent is not own.agent:
        request.warm = prompt.size(turn.outcome.hit)


def note_evidence(request: SentRequest, turn: Turn) -> None:
    """For a request that is in some situation, and so has its neighbours at hand."""
    prompt, place, parent = turn.prompt, turn.place, turn.parent
    request.was_missed = turn.markers_ignored or turn.hit_unserved
    if not turn.recorded:
        request.matched_within = _matched_at_any_token(turn)
    if parent is None:
        return
    if any(change.tokens_lost and change.diagnosis.cause != "throwaway" for change in turn.changes):
        request.new_blocks = len(prompt.blocks) - place.reply.start if turn.answered else 0
    if parent.recorded and turn.answered and all(change.part != "messages" for change in turn.changes):
        old_part = prompt.size(len(prompt.blocks) - 1 - request.new_blocks)
        request.parent_size = parent.recorded.prompt * old_part // max(parent.tokens, 1)
    if parent.server_wrote is not None and not turn.changes:
        results = [index for index in place.reply if prompt.blocks[index].is_server_result]
        request.after_server_result = len(prompt.blocks) - 1 - results[-1] if results else None


def _matched_at_any_token(turn: Turn) -> int:
    other, model = turn.parent or turn.place.similar, turn.prompt.route.cache
    if model.takes_markers or other is None or other.idle(turn.exchange.time) > model.shortest_life:
        return 0
    change = next(iter(turn.changes), None) if turn.parent else compare(other.prompt, turn.prompt)
    within = turn.matched_within(other.prompt, change) if change else 0
    matched = turn.size(change.after - 1) + within if change and within else 0
    return matched if matched >= (model.minimum or 0) else 0
