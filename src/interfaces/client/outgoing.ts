import { withoutPrivate } from "../../base/text/private-tag.ts";
import { type Finder, isSecretByName, nameOfField, REDACTED, redactWith } from "../../base/text/redaction.ts";

/** These are how an owner gives a server a key or a token on purpose. */
const CARRY_SECRETS = new Set(["config", "settings_file", "sync", "revoke_token"]);

/** Names by which the two sides know a thing, and which must therefore arrive as they are. */
const ADDRESSES = new Set(["id", "key", "conversation", "user", "path", "paths", "removed", "cursor", "fingerprint"]);

async function withheld(value: unknown, keepsSecrets: boolean, finder?: Finder): Promise<unknown> {
  if (typeof value === "string") {
    // The empty tag lets the store say where something was left out.
    const { text } = withoutPrivate(value, "<private></private>");
    return keepsSecrets ? text : (await redactWith(finder, text, true)).text;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return Promise.all(value.map((item) => withheld(item, keepsSecrets, finder)));
  const holder = value as Record<string, unknown> & { context?: { secrets_kept?: unknown } };
  // A line of an export says so itself, of a text that a person chose to keep.
  const keeps = keepsSecrets || (holder.type === "memory" && holder.context?.secrets_kept === true);
  const entries = Object.entries(holder).map(async ([key, field]) => {
    if (ADDRESSES.has(key)) return [key, field];
    const isSecret = !keeps && typeof field === "string" && (await isSecretByName(nameOfField(holder, key), field));
    return [key, isSecret ? REDACTED : await withheld(field, keeps, finder)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** The body of a request to a server. What would be left out there does not cross the network. */
export async function outgoingBody(operation: string, input: unknown, finder?: Finder): Promise<string> {
  const body = JSON.stringify(input ?? {});
  if (CARRY_SECRETS.has(operation)) return body;
  const plain = JSON.parse(body);
  return JSON.stringify(await withheld(plain, plain?.keep_secrets === true, finder));
}
