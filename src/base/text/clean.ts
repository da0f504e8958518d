import { REDACTED, type Redacted, redact } from "./secrets.ts";

/** Redacted, and without what one engine or the other cannot hold: NUL and lone surrogates. */
export async function cleanText(text: string, keepsSecrets: boolean = false): Promise<Redacted> {
  const storable = text.replaceAll("\0", "␀").toWellFormed();
  return keepsSecrets ? { text: storable, secrets: 0 } : redact(storable);
}

/** The same for every string inside a value. */
export async function cleanValue<Value>(value: Value): Promise<Value> {
  if (typeof value === "string") return (await cleanText(value)).text as Value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return (await Promise.all(value.map(cleanValue))) as Value;
  const entries = Object.entries(value).map(async ([key, field]) => {
    const isSecret =
      typeof field === "string" && (await redact(`${key}: ${field}`)).secrets > (await redact(field)).secrets;
    return [key, isSecret ? REDACTED : await cleanValue(field)];
  });
  return Object.fromEntries(await Promise.all(entries));
}
