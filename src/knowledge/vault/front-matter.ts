import { parse, stringify } from "yaml";
import { messageOf } from "../../base/errors.ts";
import { cutFrontMatter } from "./markdown.ts";

export type Properties = Record<string, unknown>;

export interface FrontMatter {
  properties: Properties;
  /** As written, with its fences. `head + body` is the whole text. */
  head: string;
  body: string;
  /** Why some of it could not be read. */
  error?: string;
}

function mapOf(yaml: string): Properties {
  const value = parse(yaml, { logLevel: "error" }) ?? {};
  if (typeof value !== "object" || Array.isArray(value)) throw new Error("Expected lines of key: value");
  // An alias may refer to the mapping that holds it.
  JSON.stringify(value);
  return value;
}

/** One mistyped line must not cost a page its other properties, least of all `private`. */
function salvage(yaml: string): Properties {
  const entries = yaml.split(/\n(?=[^\s-])/).flatMap((entry) => {
    try {
      return Object.entries(mapOf(entry));
    } catch {
      return [];
    }
  });
  return Object.fromEntries(entries);
}

export function splitFrontMatter(text: string): FrontMatter {
  const { yaml, ...parts } = cutFrontMatter(text);
  try {
    return { ...parts, properties: yaml ? mapOf(yaml) : {} };
  } catch (error) {
    return { ...parts, properties: salvage(yaml), error: messageOf(error).split(/:?\n/)[0] };
  }
}

export function withFrontMatter(properties: Properties, body: string): string {
  const present = Object.values(properties).some((value) => value !== undefined);
  return `---\n${present ? stringify(properties, { lineWidth: 0 }) : ""}---\n${body}`;
}

/** The first of these properties that is set, in any letter case. */
export function property(properties: Properties, ...names: string[]): unknown {
  const entries = Object.entries(properties);
  return names.map((name) => entries.find(([key]) => key.toLowerCase() === name)?.[1]).find((value) => value != null);
}

export function propertyText(value: unknown): string | undefined {
  const text = typeof value === "object" || value === undefined ? "" : String(value);
  return (
    text
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .slice(0, 300)
      .toWellFormed() || undefined
  );
}

/** A YAML list, or one string of items. */
export function listOf(value: unknown, separator: RegExp): string[] {
  const items = Array.isArray(value) ? value.flat(2) : typeof value === "string" ? value.split(separator) : [value];
  return items.flatMap((item) => propertyText(item) ?? []);
}

export function isOn(value: unknown): boolean {
  return /^(?:true|yes|on|1|是)$/i.test(propertyText(value) ?? "");
}
