// JSON that keeps integers above 2^53, which JSON.parse rounds. They become BigInts.
import { randomUUID } from "node:crypto";

const TAG = randomUUID();
const STRING_OR_NUMBER = /"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*/g;

export function parse(text) {
  JSON.parse(text); // refuse malformed text before the pattern sees it
  const tagged = text.replace(STRING_OR_NUMBER, (token) => (/^-?\d{16,}$/.test(token) ? `"${TAG}${token}"` : token));
  return JSON.parse(tagged, (_, value) =>
    typeof value === "string" && value.startsWith(TAG) ? BigInt(value.slice(TAG.length)) : value,
  );
}

export function stringify(data) {
  const tagged = JSON.stringify(data, (_, value) => (typeof value === "bigint" ? TAG + value : value));
  return tagged.replace(new RegExp(`"${TAG}(-?\\d+)"`, "g"), "$1");
}
