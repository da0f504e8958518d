export type Value = string | number | Uint8Array | null;

class List {
  readonly items: readonly (string | number)[];

  constructor(items: readonly (string | number)[]) {
    this.items = items;
  }
}

/** A statement or a piece of one. Values are always bound, never spliced into the text. */
export class Sql {
  readonly strings: readonly string[];
  readonly values: readonly (Value | boolean | Sql | List)[];

  constructor(strings: readonly string[], values: Sql["values"]) {
    this.strings = strings;
    this.values = values;
  }
}

/** Booleans are stored as 0 and 1 on both engines. */
export function sql(strings: TemplateStringsArray, ...values: Sql["values"]): Sql {
  return new Sql(strings, values);
}

/** For names and keywords written in our own code. Never for input. */
export function raw(text: string): Sql {
  return new Sql([text], []);
}

/** `id ${oneOf(ids)}`: one bound value whatever the length, so that the statement is prepared once. */
export function oneOf(items: readonly (string | number)[]): Sql {
  return new Sql(["", ""], [new List(items)]);
}

export function joinSql(parts: Sql[], separator: string): Sql {
  return new Sql(["", ...parts.map((_, index) => (index === parts.length - 1 ? "" : separator))], parts);
}

/** The conditions that are present, all required. */
export function allOf(...conditions: (Sql | false | undefined)[]): Sql {
  const present = conditions.filter((condition) => condition instanceof Sql);
  return present.length > 0 ? sql`(${joinSql(present, ") and (")})` : sql`1 = 1`;
}

export interface Binding {
  /** The text that stands for the nth parameter, counted from 1. */
  placeholder(position: number): string;
  list(position: number, items: readonly (string | number)[]): [text: string, parameter: unknown];
}

export function compile(
  query: Sql,
  binding: Binding,
  parameters: unknown[] = [],
): [text: string, parameters: unknown[]] {
  let text = query.strings[0]!;
  for (const [index, value] of query.values.entries()) {
    if (value instanceof Sql) text += compile(value, binding, parameters)[0];
    else if (value instanceof List) {
      const [test, parameter] = binding.list(parameters.length + 1, value.items);
      parameters.push(parameter);
      text += test;
    } else text += binding.placeholder(parameters.push(typeof value === "boolean" ? Number(value) : value));
    text += query.strings[index + 1];
  }
  return [text, parameters];
}
