// A test that passes whether or not the chat is cached. With FAULT=window it keeps only the last five messages.
import assert from "node:assert";
import test from "node:test";

test("chat", async () => {
  let messages = [];
  for (let turn = 0; turn < 6; turn++) {
    messages.push({ role: "user", content: `Question ${turn}` });
    if (process.env.FAULT === "window") messages = messages.slice(-5);
    const body = { model: "claude-sonnet-4-6", max_tokens: 64, system: "A rule. ".repeat(1500), messages };
    const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, {
      method: "POST",
      body: JSON.stringify({ ...body, cache_control: { type: "ephemeral" } }),
    });
    assert.equal(response.status, 200);
    messages.push({ role: "assistant", content: (await response.json()).content });
  }
});
