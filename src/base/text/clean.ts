import { withoutPrivate } from "./private-tag.ts";
import { REDACTED, type Redacted, redact } from "./secrets.ts";

/** Without what one engine or the other cannot hold: NUL and lone surrogates. */
export function storable(text: string): string {
  return text.replaceAll("\0", "␀").toWellFormed();
}

/** Storable, redacted, and without what its writer marked as private. */
export async function cleanText(given: string, keepsSecrets: boolean = false): Promise<Redacted> {
  const { text, lines } = withoutPrivate(storable(given));
  const clean: Redacted = keepsSecrets ? { text, secrets: 0 } : await redact(text);
  if (lines.length === 0) return clean;
  const redactions = [...lines.map((line) => ({ kind: "private passage", line })), ...(clean.redactions ?? [])];
  return { text: clean.text, secrets: redactions.length, redactions };
}

/** A name speaks only for the start of its value. */
const NAMED_LENGTH = 600;

/** Whether a value is a secret only when it is read with its name, as `hunter2` is in `password: hunter2`. */
export async function isSecretByName(name: string, value: string): Promise<boolean> {
  const start = value.slice(0, NAMED_LENGTH);
  const { secrets } = await redact(`${name}: ${start}`);
  return secrets > 0 && secrets > (await redact(start)).secrets + (await redact(name)).secrets;
}

/** A field's name, or what a neighbour calls it: a fact's predicate names its object. */
export function nameOfField(holder: Record<string, unknown>, key: string): string {
  const name = key === "object" ? holder.predicate : key === "value" ? (holder.name ?? holder.key) : undefined;
  return typeof name === "string" ? name : key;
}

/** The same for every string inside a value. */
export async function cleanValue<Value>(value: Value): Promise<Value> {
  if (typeof value === "string") return (await cleanText(value)).text as Value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return (await Promise.all(value.map(cleanValue))) as Value;
  const entries = Object.entries(value).map(async ([key, field]) => {
    const isSecret = typeof field === "string" && (await isSecretByName(nameOfField(value as never, key), field));
    return [key, isSecret ? REDACTED : await cleanValue(field)];
  });
  return Object.fromEntries(await Promise.all(entries));
}
