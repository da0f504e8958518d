import { isSecretByName, nameOfField, withhold } from "../../base/text/clean.ts";
import { REDACTED } from "../../base/text/secrets.ts";

/** These are how an owner gives a server a key or a token on purpose. */
const CARRY_SECRETS = new Set(["config", "settings_file", "sync", "revoke_token"]);

/** Names by which the two sides know a thing, and which must therefore arrive as they are. */
const ADDRESSES = new Set(["id", "key", "conversation", "user", "path", "paths", "removed", "cursor", "fingerprint"]);

async function withheld(value: unknown, keepsSecrets: boolean): Promise<unknown> {
  if (typeof value === "string") return (await withhold(value, keepsSecrets, true)).text;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return Promise.all(value.map((item) => withheld(item, keepsSecrets)));
  const holder = value as Record<string, unknown> & { context?: { secrets_kept?: unknown } };
  // A line of an export says so itself, of a text that a person chose to keep.
  const keeps = keepsSecrets || (holder.type === "memory" && holder.context?.secrets_kept === true);
  const entries = Object.entries(holder).map(async ([key, field]) => {
    if (ADDRESSES.has(key)) return [key, field];
    const isSecret = !keeps && typeof field === "string" && (await isSecretByName(nameOfField(holder, key), field));
    return [key, isSecret ? REDACTED : await withheld(field, keeps)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** An operation's input as it is sent to a server. What would be redacted there does not cross the network. */
export function outgoing(operation: string, input: unknown): unknown {
  if (CARRY_SECRETS.has(operation)) return input;
  const plain = JSON.parse(JSON.stringify(input ?? {}));
  return withheld(plain, plain?.keep_secrets === true);
}
