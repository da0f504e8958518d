import { withoutPrivate } from "./private-tag.ts";
import { isSecretByName, nameOfField, REDACTED, type Redacted } from "./redaction.ts";
import { redact } from "./secrets.ts";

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
