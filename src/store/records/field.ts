import * as z from "zod";
import type { Sql } from "../db/sql.ts";

interface Traits<Value> {
  /** What an export may hold for it. Made on demand, as most processes never import. */
  schema(): z.ZodType;
  stored?: "flag" | "json" | "time";
  /** It holds users' text: it is redacted on import, and the log refers to it without copying it. */
  isText?: true;
  /** It may be long and never changes, so it is read only where it is needed. */
  isVerbatim?: true;
  isProject?: true;
  isChanging?: true;
  isSource?: true;
  isLocal?: true;
  column?: string;
  selection?: Sql;
  combine?(ours: Value, theirs: Value): Value;
}

/** One field of a record. Each method gives a copy with one more trait. */
export class Field<Value> {
  readonly traits: Traits<Value>;

  constructor(traits: Traits<Value>) {
    this.traits = traits;
  }

  #with<Next = Value>(traits: Partial<Traits<Next>>): Field<Next> {
    return new Field({ ...this.traits, ...traits } as Traits<Next>);
  }

  optional(): Field<Value | null> {
    return this.#with({ schema: () => this.traits.schema().nullable().default(null) });
  }

  /** An export may leave it out, and the kind's `store` then fills it in. */
  omissible(): Field<Value> {
    return this.#with({ schema: () => this.traits.schema().optional() });
  }

  /** It may change. Changes are logged and can be undone, and in a merge the later one wins. */
  changing(): Field<Value> {
    return this.#with({ isChanging: true });
  }

  /** Two versions of it are joined, in either order, in place of one winning. It is neither logged nor undone. */
  combinedBy(combine: (ours: Value, theirs: Value) => Value): Field<Value> {
    return this.#with({ combine });
  }

  /** It holds the id of a record that this one derives from, and is purged with. */
  source(): Field<Value> {
    return this.#with({ isSource: true });
  }

  /** It means something only in this store, and is not exported. */
  local(): Field<Value> {
    return this.#with({ isLocal: true });
  }

  /** For a column that is not the field's name in snake case. */
  inColumn(column: string): Field<Value> {
    return this.#with({ column });
  }

  /** It has no column, and an export reads it from elsewhere. The record's table is `t`. */
  exportedFrom(selection: Sql): Field<Value> {
    return this.#with({ selection });
  }
}

/** Text that is stored as it comes, and so must suit both engines. */
function key(): z.ZodType<string> {
  return z
    .string()
    .min(1)
    .refine((text) => !text.includes("\0") && text.isWellFormed(), "holds a broken character");
}

export function instantSchema(): z.ZodType<number> {
  return z.string().transform(Date.parse).pipe(z.number("not a time such as 2026-03-01T09:30:00Z"));
}

export const field = {
  key: new Field<string>({ schema: key }),
  project: new Field<string>({ schema: key, isProject: true }).optional(),
  text: new Field<string>({ schema: () => z.string(), isText: true }),
  verbatim: new Field<string>({ schema: () => z.string(), isText: true, isVerbatim: true }),
  time: new Field<number>({ schema: instantSchema, stored: "time" }),
  number: new Field<number>({ schema: () => z.number() }),
  share: new Field<number>({ schema: () => z.number().min(0).max(1) }),
  flag: new Field<boolean>({ schema: () => z.boolean().default(false), stored: "flag" }),
  oneOf: <const Value extends string>(values: readonly Value[]): Field<Value> =>
    new Field({ schema: () => z.enum(values) }),
  json: <Value>(schema: () => z.ZodType<Value>): Field<Value> => new Field({ schema, stored: "json", isText: true }),
  /** A withdrawn record was undone or taken back. */
  state: new Field<"active" | "withdrawn">({ schema: () => z.enum(["active", "withdrawn"]), isChanging: true }),
};
