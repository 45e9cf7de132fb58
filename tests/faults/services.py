"""One agent's seeded traffic, written with any set of faults. Without them it is the traffic of a correct builder."""

import json
import random
from pathlib import Path
from typing import NamedTuple

from tests.faults import wires
from tests.faults.billing import Claude, EarlierGPT, ExplicitGPT
from tests.faults.logs import START, clock, said, words
from tests.traffic import assistant, marked, request, text, tool, user

RULE_OF = {
    "shuffled tools": "tools-changed",
    "clock": "system-changed",
    "effort flips": "parameters-changed",
    "window": "history-changed",
    "restamped history": "history-changed",
    "name first": "prefix-nearly-shared",
    "reminder marked": "throwaway-marked",
    "history unmarked": "final-message-unmarked",
    "system unmarked": "shared-prefix-uncached",
    "pauses": "cache-expired",
}
"""In the order in which fixes are priced: prefixes, then markers, then lifetimes."""
PREFIX_FAULTS = list(RULE_OF)[:6]


def gpt(model, *, explicit):
    def wire(body):
        sent = wires.responses(body).body | {"model": model}
        for part in (part for item in sent["input"] for part in item["content"]):
            is_marked = part.pop("prompt_cache_breakpoint", None)
            is_long = part.pop("cache_control", None)
            if explicit and (is_marked or is_long):
                part["prompt_cache_breakpoint"] = {"mode": "explicit"} | ({"ttl": "12h"} if is_long else {})
        options = {"prompt_cache_options": {"mode": "explicit"}} if explicit else {}
        return wires.Sent("https://api.openai.com/v1/responses", sent | options, {})

    return wire


def claude_usage(counts):
    lives = {"ephemeral_5m_input_tokens": counts.written - counts.written_for_long}
    return {
        "input_tokens": counts.fresh,
        "cache_read_input_tokens": counts.read,
        "cache_creation_input_tokens": counts.written,
        "cache_creation": lives | {"ephemeral_1h_input_tokens": counts.written_for_long},
    }


def _openai_usage(counts):
    lives = {"ttl_30m_tokens": counts.written - counts.written_for_long, "ttl_12h_tokens": counts.written_for_long}
    details = {"cached_tokens": counts.read, "cache_write_tokens": counts.written, "cache_write_tokens_details": lives}
    return {"input_tokens": counts.fresh + counts.read + counts.written, "input_tokens_details": details}


class Platform(NamedTuple):
    wire: wires.Wire
    provider: type = Claude
    faults: tuple[str, ...] = tuple(RULE_OF)


PLATFORMS = {
    **{wire.__name__: Platform(wire) for wire in (wires.api, wires.vertex, wires.invoke, wires.converse, wires.chat)},
    "responses": Platform(wires.responses),
    "gpt-explicit": Platform(gpt(ExplicitGPT.model, explicit=True), ExplicitGPT),
    "gpt-earlier": Platform(gpt(EarlierGPT.model, explicit=False), EarlierGPT, tuple(PREFIX_FAULTS)),
}


class Service(NamedTuple):
    platform: Platform
    seed: int
    designed: frozenset[str]
    """The faults that the service was written with. Users pause, or have names, whether or not that has been mended."""
    with_usage: bool = False

    def requests(self, faults):
        """Each body with its time, in order."""
        rng, log = random.Random(self.seed), []
        life = self.platform.provider.lives[0]
        system_tokens, message_tokens = rng.randint(2000, 4000), rng.randint(200, 500)
        if self.platform.provider is EarlierGPT:  # or else its steps of 128 tokens would drown a small price
            system_tokens, message_tokens = 3 * system_tokens, 3 * message_tokens
        for person in range(5):
            at = person * life / 5 + rng.random()
            for turn in range(1, rng.randint(7, 9)):
                body = self._body(faults, person, turn, at, system_tokens, message_tokens, rng.random())
                log.append((at, body))
                at += life * rng.choice([0.2, 1.3, 2.3]) if "pauses" in self.designed else 20
        return sorted(log, key=lambda pair: pair[0])

    def _body(self, faults, person, turn, at, system_tokens, message_tokens, chance):
        tools = [tool(f"tool_{n}", description=words(("tool", n), 100)) for n in range(5)]
        if "shuffled tools" in faults:
            random.Random(chance).shuffle(tools)
        rules = f"{clock(at)} " * ("clock" in faults) + words("rules", system_tokens)
        name = f"You are speaking with {words(('name', person), 4)}."
        system = [text(f"{name} {rules}" if "name first" in faults else rules)]
        history = said((self.seed, person), turn, message_tokens)
        if "restamped history" in self.designed:
            history[0] = f"{clock(at if 'restamped history' in faults else 0)} {history[0]}"
        history = history[-5:] if "window" in faults else history
        messages = [(assistant if n % 2 else user)(words) for n, words in enumerate(history)]
        ttl = "1h" if "pauses" in self.designed - faults else None
        if "system unmarked" not in faults:
            system[0] = marked(system[0], ttl)
        if "name first" in self.designed - faults:
            system.append(text(name))
        if "reminder marked" in self.designed:
            messages[-1]["content"].append(text("Keep to the format."))
        if "history unmarked" not in faults:
            ends = [(messages[-1], -1 if "reminder marked" in faults else 0), *((it, 0) for it in messages[-3:-2])]
            # Explicit mode looks only at a request's own markers, so the previous turn's has to stay.
            for message, index in ends[: 1 + (self.platform.provider is ExplicitGPT)]:
                message["content"][index] = marked(message["content"][index], ttl)
        effort = ("low", "medium")[turn % 2 if "effort flips" in faults else 0]
        return request(*messages, tools=tools, system=system, output_config={"effort": effort})

    def served(self, faults):
        provider = self.platform.provider(*((4.5, 3.2) if self.with_usage else ()))
        return provider, [(at, body, provider.send(body, at)) for at, body in self.requests(frozenset(faults))]

    def bill(self, faults):
        provider, served = self.served(faults)
        return sum(provider.dollars(counts) for *_, counts in served)

    def save(self, faults, name="log.jsonl"):
        usage = claude_usage if self.platform.provider is Claude else _openai_usage
        entries = [
            self.platform.wire(body).entry(time=START + at)
            | ({"status": 200, "response": {"usage": usage(counts) | {"output_tokens": 9}}} if self.with_usage else {})
            for at, body, counts in self.served(faults)[1]
        ]
        Path(name).write_text("".join(json.dumps(entry) + "\n" for entry in entries), "utf-8")
        return name
