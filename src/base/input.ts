import * as z from "zod";
import { type ErrorCode, HaimaError } from "./errors.ts";
import { counted, say } from "./locale/say.ts";

/** The schema inside any `optional`, `default` and transform. */
export function unwrap(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodPipe) return unwrap(schema.in as z.ZodType);
  const { innerType } = schema.def as { innerType?: z.ZodType };
  return innerType ? unwrap(innerType) : schema;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const exact = new WeakSet<z.ZodType>();

/** For a field whose absence widens a call: an empty value is then refused, and not taken for unset. */
export function neverUnset<Schema extends z.ZodType>(schema: Schema): Schema {
  exact.add(schema);
  return schema;
}

/** Reads what models, shells and variables really send: `"5"` for 5, `"a,b"` for a list, `""` and null for unset. */
function coerce(schema: z.ZodType, value: unknown): unknown {
  const inner = unwrap(schema);
  if (value === null || value === "")
    return schema.isOptional() && !schema.isNullable() && !exact.has(inner) ? undefined : value;
  if (inner instanceof z.ZodObject) {
    const object = typeof value === "string" ? parseJson(value) : value;
    if (typeof object !== "object" || object === null || Array.isArray(object)) return object;
    const entries = Object.entries(object).map(([key, field]) => {
      return [key, Object.hasOwn(inner.shape, key) ? coerce(inner.shape[key], field) : field];
    });
    return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
  }
  if (typeof value === "number") return inner instanceof z.ZodString ? String(value) : value;
  if (typeof value !== "string") return value;
  if (inner instanceof z.ZodNumber) return Number.isNaN(Number(value)) ? value : Number(value);
  if (inner instanceof z.ZodBoolean)
    return /^(true|yes|on|1)$/i.test(value) || (/^(false|no|off|0)$/i.test(value) ? false : value);
  if (inner instanceof z.ZodEnum)
    return inner.options.find((option) => String(option).toLowerCase() === value.toLowerCase()) ?? value;
  if (inner instanceof z.ZodRecord) return parseJson(value);
  if (!(inner instanceof z.ZodArray)) return value;
  const list = parseJson(value);
  return Array.isArray(list) ? list : [value];
}

const KINDS: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** Zod's own messages read like code. One that a schema sets comes before this. */
function faultOf(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? say("required") : say`must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return say`must be one of ${issue.values.join(", ")}`;
    case "too_small":
      if (issue.origin === "string") return say`needs at least ${counted(Number(issue.minimum), "character")}`;
      if (issue.origin === "array") return say`needs at least ${counted(Number(issue.minimum), "item")}`;
      return issue.inclusive ? say`must be at least ${issue.minimum}` : say`must be over ${issue.minimum}`;
    case "too_big":
      if (issue.origin === "string") return say`may have at most ${counted(Number(issue.maximum), "character")}`;
      if (issue.origin === "array") return say`may have at most ${counted(Number(issue.maximum), "item")}`;
      return issue.inclusive ? say`must be at most ${issue.maximum}` : say`must be under ${issue.maximum}`;
    default:
      return undefined;
  }
}

function describe(issue: z.core.$ZodIssue): string {
  const path = issue.path.join(".");
  if (issue.code === "unrecognized_keys")
    return say`${issue.keys.map((key) => (path ? `${path}.${key}` : key)).join(", ")}: not known`;
  return path ? say`${path}: ${say(issue.message)}` : say(issue.message);
}

/** Parses leniently, and names each field at fault. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: ErrorCode,
  next: string,
): z.output<Schema> {
  const coerced = coerce(schema, value ?? {});
  requireShallow(coerced);
  const result = schema.safeParse(coerced, { jitless: true, error: faultOf });
  if (result.success) return result.data;
  throw new HaimaError(code, say`${result.error.issues.slice(0, 5).map(describe).join("; ")}.`, next);
}

const DEEPEST = 100;

/** Whatever reads the value later may recurse. */
export function requireShallow(value: unknown, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > DEEPEST)
    throw new HaimaError("TOO_LARGE", say`The input nests over ${DEEPEST} deep.`, "Send it flatter, or as text.");
  for (const inner of Array.isArray(value) ? value : Object.values(value)) requireShallow(inner, depth + 1);
}
