// Connects a Node request builder to the conformance suite:
//
//     pytest-cachecheck conform -- node harness.mjs
import { createInterface } from "node:readline";
import { placeBreakpoints } from "./builder.mjs";
import { parse, stringify } from "./json.mjs";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, request } = parse(line);
  try {
    console.log(stringify({ id, body: await placeBreakpoints(request) }));
  } catch (error) {
    console.log(stringify({ id, error: error.stack }));
  }
}
