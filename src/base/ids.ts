import { hash, randomInt } from "node:crypto";

const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
// 75 bits: safe among billions of ids, and half the tokens of a UUID in every search result.
const ID_LENGTH = 15;

/** The same parts give the same id on every machine, which is what makes a retry or a second import add nothing. */
export function derivedId(prefix: string, ...parts: (string | number | null | undefined)[]): string {
  // As text, since making a buffer takes longer than the hash of a short key.
  const bytes = hash("sha256", parts.map((part) => `${part ?? ""}\0`).join(""), "binary");
  let id = prefix;
  for (let at = 0; at < ID_LENGTH; at++) id += ALPHABET[bytes.charCodeAt(at) & 31];
  return id;
}

export function randomId(prefix: string): string {
  let id = prefix;
  for (let at = 0; at < ID_LENGTH; at += 5) {
    const bits = randomInt(2 ** 25);
    for (let shift = 0; shift < 25; shift += 5) id += ALPHABET[(bits >> shift) & 31];
  }
  return id;
}
