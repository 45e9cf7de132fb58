"""Small applications, healthy and faulty, that each change one thing in `App`. A seed picks sizes and where markers go.

As a program, `apps.py NAME SEED [USER [MODEL]]` holds one conversation of three questions.
"""

import copy
import functools
import http.client
import json
import os
import random
import sys
import time
import uuid
from datetime import datetime
from urllib.parse import urlsplit

MARK = {"cache_control": {"type": "ephemeral"}}
HEALTHY, FAULTY = {}, {}
STARTED = uuid.uuid4()


def healthy(app):
    HEALTHY[app.__name__] = app
    return app


def faulty(scenario, rule):
    """The plainest scenario that shows the fault, and its rule."""

    def register(app):
        FAULTY[app.__name__] = app, scenario, rule
        return app

    return register


def text(words):
    return {"type": "text", "text": words}


@functools.cache
def prose(tokens, name):
    chance = random.Random(name)
    return " ".join("".join(chance.choices("etaoinshrdlu", k=7)) for _ in range(tokens // 2))


class Failed(Exception):
    pass


def post(body, path="/v1/messages"):
    connection = http.client.HTTPConnection(urlsplit(os.environ["ANTHROPIC_BASE_URL"]).netloc)
    try:
        connection.request("POST", path, json.dumps(body))
        answer = json.loads(connection.getresponse().read())
    except http.client.IncompleteRead:
        raise Failed("cut") from None
    finally:
        connection.close()
    if answer.get("error"):
        raise Failed(answer["error"]["message"])
    return answer


@healthy
class App:
    names = ("find", "track", "refund", "quote")
    caches = True
    least_prompt = 30

    def __init__(self, seed, user, model):
        chance = random.Random(f"{type(self).__name__} {seed}")
        self.rules = prose(chance.choice([it for it in (30, 400, 1500, 6000) if it >= self.least_prompt]), "rules")
        self.result_size = chance.choice([4, 60, 700])
        self.marks = chance.choice(["automatic", "last", "last two"])
        self.user, self.model, self.session, self.history = user, model, uuid.uuid4(), []

    def ask(self, question):
        content = self.question(question)
        while content:
            self.history.append({"role": "user", "content": content})
            self.tidy()
            reply = self.send()
            self.history.append({"role": "assistant", "content": self.kept(reply)})
            calls = [block["id"] for block in reply["content"] if block["type"] == "tool_use"]
            content = [
                {"type": "tool_result", "tool_use_id": it, "content": prose(self.result_size, it)} for it in calls
            ]
            if reply["stop_reason"] in ("refusal", "max_tokens"):
                content = self.stopped(reply["stop_reason"])

    def send(self):
        for _ in range(20):
            try:
                return post(self.body())
            except Failed as error:
                if "too long" in str(error):
                    self.overflowed()
                elif str(error) in ("Overloaded", "cut"):
                    self.failed(str(error))
                else:
                    raise
        raise Failed("no answer")

    def body(self):
        body = {"model": self.model, "max_tokens": 64, "system": self.system(), "messages": self.messages()}
        body |= {"tools": self.tools()} if self.names else {}
        if self.caches:
            body["system"][0] |= MARK
            self.mark(body)
        return body

    def mark(self, body):
        if self.marks == "automatic":
            body |= MARK
        for message in body["messages"][::-2][: ["automatic", "last", "last two"].index(self.marks)]:
            message["content"][-1] |= MARK

    def system(self):
        return [text(self.rules)]

    def tools(self):
        return [{"name": it, "description": prose(30, it), "input_schema": {"type": "object"}} for it in self.names]

    def messages(self):
        return copy.deepcopy(self.history)

    def question(self, words):
        return [text(words)]

    def kept(self, reply):
        return reply["content"]

    def tidy(self):
        pass

    def stopped(self, reason):
        pass

    def failed(self, how):
        pass

    def overflowed(self):
        self.history = [{"role": "user", "content": [text(f"Notes {uuid.uuid4()} on what was said. Go on.")]}]

    def recent(self, count):
        """The first message, and at most this many of the latest."""
        return self.history[:1] + self.history[1:][-(count & ~1) :]

    def aside(self, words, system="You do one small job.", model="claude-haiku-4-5", history=()):
        messages = [*history, {"role": "user", "content": words}]
        return post({"model": model, "max_tokens": 64, "system": system, "messages": messages})["content"][-1]["text"]


@healthy
class NoTools(App):
    names = ()


@healthy
class DateInPrompt(App):
    def system(self):
        return [text(f"Today is {datetime.now():%A %d %B %Y}. {self.rules}")]


@healthy
class UserBehindSharedPrompt(App):
    def system(self):
        return [text(self.rules), text(f"You are speaking with {self.user}, in session {self.session}.")]


@healthy
class UserMarkedBehindSharedPrompt(App):
    least_prompt = 1500

    def system(self):
        return [text(self.rules), text(f"You are speaking with {self.user}. {prose(300, self.user)}") | MARK]


@healthy
class ClockInEachQuestion(App):
    def question(self, words):
        return [text(f"[{datetime.now():%H:%M:%S}] {words}")]


@healthy
class ReminderBehindMarker(App):
    def mark(self, body):
        body["messages"][-1]["content"][-1] |= MARK
        body["messages"][-1]["content"].append(text(f"It is {datetime.now():%H:%M:%S}."))


@healthy
class SortedSet(App):
    names = sorted({"find", "track", "refund"})


@healthy
class TitleForEachConversation(App):
    def question(self, words):
        if not self.history:
            self.aside(f"Give this a title: {words}")
        return [text(words)]


@healthy
class GuardForEachQuestion(App):
    def question(self, words):
        self.aside(f"Is this safe? {words}", model=self.model)
        return [text(words)]


@healthy
class NeverKeepsThinking(App):
    def kept(self, reply):
        return [block for block in reply["content"] if block["type"] != "thinking"]


@healthy
class CompactsNowAndThen(App):
    def question(self, words):
        if len(self.history) >= 36:
            self.history.append({"role": "user", "content": [text("Summarise the conversation so far.")]})
            words, self.history = f"Earlier: {self.send()['content'][-1]['text']}\n{words}", []
        return [text(words)]


@healthy
class TrimsInLargeSteps(App):
    def tidy(self):
        if len(self.history) > 50:
            self.history = self.recent(12)


@healthy
class HalvesAfterOverflow(App):
    def overflowed(self):
        self.history = self.recent(len(self.history) // 2)


@healthy
class DropsOldestAfterOverflow(App):
    def overflowed(self):
        del self.history[:4]


@healthy
class SummarisesApartAfterOverflow(App):
    def overflowed(self):
        summary = self.aside("Summarise the conversation above.", model=self.model, history=self.history[:12])
        self.history = self.history[12:]
        self.history[0]["content"].insert(0, text(summary))


@healthy
class ClearsResultsAfterOverflow(App):
    def overflowed(self):
        for message in self.history[:-2]:
            for block in message["content"]:
                block |= {"content": "-"} if block["type"] == "tool_result" else {}
        del self.history[:4]


@healthy
class ContinuesAfterMaxTokens(App):
    def stopped(self, reason):
        return [text("Go on from where you stopped.")]


@healthy
class ForgetsARefusedQuestion(App):
    def stopped(self, reason):
        del self.history[-4 if self.names else -2 :]


@healthy
class AsksAgainWithMoreRoom(App):
    def send(self):
        reply = super().send()
        return super().send() if reply["stop_reason"] == "max_tokens" else reply


@healthy
class FallsBackOnce(App):
    def send(self):
        try:
            return post(self.body())
        except Failed as error:
            return super().send() if "too long" in str(error) else post(self.body() | {"model": "claude-sonnet-5"})


@healthy
class FallsBackAndStays(App):
    def failed(self, how):
        self.model = "claude-sonnet-5"


@healthy
class GivesUp(App):
    def send(self):
        return post(self.body())


@healthy
class Apologises(App):
    def send(self):
        try:
            return post(self.body())
        except Failed:
            return {"content": [text("Sorry, something went wrong.")], "stop_reason": "end_turn"}


@healthy
class OneShots(App):
    names = ()

    def question(self, words):
        self.history = []
        return [text(words)]

    def mark(self, body):
        pass

    def overflowed(self):
        raise Failed("too long")


@healthy
class HourLongEntries(App):
    def body(self):
        return json.loads(json.dumps(super().body()).replace('"ephemeral"', '"ephemeral", "ttl": "1h"'))


@faulty("chat", "system-changed")
class HourClock(App):
    def system(self):
        return [text(f"It is {datetime.now():%H}:00. {self.rules}")]


@faulty("chat", "system-changed")
class HourClockBehindSharedPrompt(App):
    def system(self):
        return [text(self.rules), text(f"The time is {datetime.now():%I %p}.")]


@faulty("chat", "system-changed")
class SecondsClock(App):
    def system(self):
        return [text(f"{self.rules} Now: {datetime.now().isoformat()}")]


@faulty("chat", "system-changed")
class CountsTurns(App):
    def system(self):
        return [text(f"{self.rules} Messages so far: {len(self.history)}.")]


@faulty("chat", "tools-changed")
class ClockInATool(App):
    def tools(self):
        return [tool | {"description": f"As of {time.strftime('%H:%M')}."} for tool in super().tools()]


@faulty("chat", "tools-changed")
class ShufflesTools(App):
    def tools(self):
        tools, turn = super().tools(), len(self.history) // 2 % len(self.names)
        return tools[turn:] + tools[:turn]


@faulty("chat", "final-message-unmarked")
class NoMarkers(App):
    caches = False


@faulty("chat", "final-message-unmarked")
class OnlySystemMarked(App):
    def mark(self, body):
        pass


@faulty("chat", "too-many-breakpoints")
class MarkersPileUp(App):
    def mark(self, body):
        self.history[-1]["content"][-1] |= MARK
        body["messages"] = self.messages()


@faulty("chat", "history-changed")
class SummaryAheadOfItsLastReply(App):
    names = ()

    def question(self, words):
        summary = {"role": "user", "content": [text(prose(1500, words))]}
        self.history = [summary, self.history[-1]] if self.history else []
        return [text(words)]


@faulty("chat", "write-never-read")
class SummaryAndNothingElse(SummaryAheadOfItsLastReply):
    def kept(self, reply):
        return [text("Understood.")]


@faulty("tools", "final-message-unmarked")
class ResultsUnmarked(App):
    def mark(self, body):
        questions = [it for it in body["messages"] if it["role"] == "user" and it["content"][-1]["type"] == "text"]
        questions[-1]["content"][-1] |= MARK


@faulty("tools", "history-changed")
class ClearsOldResults(App):
    def tidy(self):
        for block in self.history[-7]["content"] if len(self.history) >= 7 else ():
            block |= {"content": "[cleared]"} if block["type"] == "tool_result" else {}


@faulty("tools", "history-changed")
class MintsCallIds(App):
    def messages(self):
        spelled = json.dumps(self.history)
        for call in [it["id"] for message in self.history for it in message["content"] if "id" in it]:
            spelled = spelled.replace(f'"{call}"', f'"toolu_{uuid.uuid4().hex}"')
        return json.loads(spelled)


@faulty("parallel", "too-many-breakpoints")
class MarksEachResult(App):
    def mark(self, body):
        for block in body["messages"][-1]["content"]:
            block |= MARK


@faulty("parallel", "lookback-overrun")
class NotesBetweenResults(App):
    def tidy(self):
        if (results := self.history[-1]["content"])[0]["type"] == "tool_result":
            results += [text(f"Note on {it['tool_use_id']}.") for it in results]

    def mark(self, body):
        body |= MARK


@faulty("thinking", "thinking-altered")
class TidiesThinking(App):
    def kept(self, reply):
        return [it | {"thinking": it["thinking"].lower()} if "thinking" in it else it for it in reply["content"]]


@faulty("thinking", "history-changed")
class DropsOldThinking(App):
    def tidy(self):
        for message in self.history[:-2]:
            message["content"] = [block for block in message["content"] if block["type"] != "thinking"]


@faulty("long", "history-changed")
class WindowOfSixty(App):
    def messages(self):
        return copy.deepcopy(self.recent(60))


@faulty("long", "history-changed")
class WindowOfAHundredWithNoTools(App):
    names = ()

    def messages(self):
        return copy.deepcopy(self.history[-101:])


@faulty("users", "prefix-nearly-shared")
class SessionIdFirst(App):
    least_prompt = 400

    def system(self):
        return [text(f"Session {self.session}. {self.rules}")]


@faulty("users", "prefix-nearly-shared")
class UserLastInTheSameBlock(App):
    least_prompt = 400

    def system(self):
        return [text(f"{self.rules} You are speaking with {self.user}.")]


@faulty("users", "prefix-nearly-shared")
class NameFirst(App):
    least_prompt = 400

    def system(self):
        return [text(f"You help {prose(4, self.user).title()}. {self.rules}")]


@faulty("users", "prefix-nearly-shared")
class UserInATool(App):
    least_prompt = 400

    def tools(self):
        return [tool | {"description": f"For account {self.user[:8]}."} for tool in super().tools()]


@faulty("users", "shared-prefix-uncached")
class SharedPromptUnmarked(App):
    least_prompt = 1500
    caches = False

    def body(self):
        return super().body() | MARK


@faulty("restart", "prefix-nearly-shared")
class TwoToolsFromASet(App):
    names = frozenset(("find", "track"))


@faulty("restart", "prefix-nearly-shared")
class EnumFromASet(App):
    def tools(self):
        schema = {"type": "object", "properties": {"kind": {"enum": list({"seed", "bulb", "tree"})}}}
        return [tool | {"input_schema": schema} for tool in super().tools()]


@faulty("restart", "prefix-nearly-shared")
class IdMadeAtImport(App):
    least_prompt = 400

    def system(self):
        return [text(f"Instance {STARTED}. {self.rules}")]


@faulty("restart", "prefix-nearly-shared")
class ProcessIdInPrompt(App):
    least_prompt = 400

    def system(self):
        return [text(f"Worker {os.getpid()}. {self.rules}")]


@faulty("overload", "marker-dropped")
class RetryStopsCaching(App):
    def failed(self, how):
        self.caches = False


@faulty("overload", "system-changed")
class RetryStartsANonce(App):
    is_retried = False

    def failed(self, how):
        self.is_retried = True

    def system(self):
        return [text(f"Attempt {uuid.uuid4()}. " * self.is_retried + self.rules)]


@faulty("overload", "model-changed")
class AlternatesModelsAfterAFailure(App):
    models = ()

    def failed(self, how):
        self.models = ("claude-sonnet-4-6", "claude-sonnet-5")

    def tidy(self):
        self.model = self.models[len(self.history) // 2 % 2] if self.models else self.model


@faulty("cut-stream", "marker-dropped")
class CutStreamStopsCaching(App):
    def failed(self, how):
        self.caches = how != "cut"


@faulty("refusal", "marker-dropped")
class RefusalStopsCaching(App):
    def stopped(self, reason):
        self.caches = reason != "refusal"


@faulty("max-tokens", "history-changed")
class WindowAfterMaxTokens(App):
    window = 1000

    def stopped(self, reason):
        self.window = 8 if reason == "max_tokens" else self.window

    def messages(self):
        return copy.deepcopy(self.recent(self.window))


@faulty("too-long", "history-changed")
class WindowAfterOverflow(WindowAfterMaxTokens):
    stopped = App.stopped

    def overflowed(self):
        self.window = len(self.history) // 2


@faulty("too-long", "history-changed")
class CompactsForEverAfterOverflow(App):
    is_full = False

    def overflowed(self):
        self.is_full = True

    def messages(self):
        summary = [{"role": "user", "content": [text(prose(200, len(self.history)))]}]
        return summary + copy.deepcopy(self.history[-6:]) if self.is_full else super().messages()


@faulty("models", "final-message-unmarked")
class ListOfModels(App):
    @property
    def caches(self):
        return self.model != "claude-haiku-5-5"


def starter(name, seed):
    app = HEALTHY.get(name) or FAULTY[name][0]
    return lambda user, model: app(seed, user, model).ask


if __name__ == "__main__":
    name, seed, user, model = [*sys.argv[1:], *["someone", "claude-sonnet-4-6"][len(sys.argv) - 3 :]]
    ask = starter(name, seed)(user, model)
    for number in range(3):
        ask(f"Question {number} from {user}")
