import { parse } from "./json.mjs";

/** A copy of the request with its tools, system prompt and final message marked, in place of the caller's markers. */
export function placeBreakpoints(request) {
  const body = { ...request, messages: request.messages.map((it) => ({ ...it, content: blocks(it.content) })) };
  for (const key of ["tools", "system"]) {
    if (body[key]) body[key] = blocks(body[key]);
  }

  const calls = body.messages.flatMap((message) => message.content);
  const fromCode = new Set(calls.filter((it) => it.caller?.type.startsWith("code_execution")).map((it) => it.id));
  for (const list of [body.tools, body.system, body.messages.at(-1)?.content]) {
    const last = (list || []).findLast((block) => isMarkable(block) && !fromCode.has(block.tool_use_id ?? block.id));
    if (last) last.cache_control = { type: "ephemeral" };
  }
  return body;
}

/** Fresh, unmarked blocks from content of any shape. Malformed raw blocks are dropped. */
function blocks(content) {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.flatMap(decoded).map(({ cache_control, ...block }) => block);
}

function decoded(item) {
  try {
    const block = typeof item === "string" ? parse(item) : item;
    return block?.constructor === Object ? [block] : [];
  } catch {
    return [];
  }
}

function isMarkable(block) {
  if (block.type === "text") return block.text.trim() !== "";
  return !["thinking", "redacted_thinking"].includes(block.type) && !block.defer_loading;
}
