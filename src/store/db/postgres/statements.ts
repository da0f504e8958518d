import type { Row } from "../database.ts";
import { compile, joinSql, raw, Sql, sql } from "../sql.ts";

/** The protocol's limit is 65,535. */
const PARAMETERS_A_STATEMENT = 30_000;
const MOST_PREPARED = 400;

export interface Statement {
  text: string;
  values: unknown[];
  name?: string;
}

/** A number keeps its own type, as on SQLite. Left to guess, PostgreSQL refuses 0.5 beside an integer column. */
function castOf(value: unknown): string {
  if (typeof value !== "number") return "";
  if (!Number.isSafeInteger(value)) return "::float8";
  return Math.abs(value) < 2 ** 31 ? "::int4" : "::int8";
}

/** PostgreSQL refuses NUL in any text, even in a value that is only looked up. */
function withoutNul(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNul);
  return typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;
}

export function statementOf(query: Sql): Statement {
  const values: unknown[] = [];
  const [text] = compile(
    query,
    {
      placeholder: (position) => `$${position}${castOf(values[position - 1])}`,
      list: (position, items) => [`= any($${position})`, items],
    },
    values,
  );
  return { text, values: values.map(withoutNul) };
}

/** Names the first few hundred distinct statements, so that each connection parses them once and holds no more. */
export class PreparedNames {
  readonly #names = new Map<string, string>();

  for({ text, values }: Statement): string | undefined {
    const worthIt = values.length > 0 && values.length < 100;
    if (worthIt && !this.#names.has(text) && this.#names.size < MOST_PREPARED) {
      this.#names.set(text, `s${this.#names.size}`);
    }
    return this.#names.get(text);
  }
}

/** The statements that insert these rows in order. One that updates on conflict may not meet a key twice. */
export function* insertions(table: string, rows: Row[], conflict: Sql = sql``): Generator<Sql> {
  const names = Object.keys(rows[0] ?? {});
  const keys = /conflict\s*\(([^)]+)\)\s*do update/.exec(conflict.strings[0]!)?.[1]?.split(",");
  const gaps = ["(", ...names.slice(1).map(() => ","), ")"];
  for (let at = 0; at < rows.length; ) {
    const tuples: Sql[] = [];
    const seen = new Set<string>();
    for (; at < rows.length && tuples.length * names.length < PARAMETERS_A_STATEMENT; at++) {
      const row = rows[at]!;
      if (keys) {
        const key = JSON.stringify(keys.map((name) => row[name.trim()]));
        if (seen.has(key)) break;
        seen.add(key);
      }
      tuples.push(
        new Sql(
          gaps,
          names.map((name) => row[name] ?? null),
        ),
      );
    }
    yield sql`insert into ${raw(table)} (${raw(names.join())}) values ${joinSql(tuples, ",")} ${conflict}`;
  }
}
