import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Context } from "../runtime/context.ts";
import type { Fields, Readable, RecordKind } from "./kind.ts";
import { catalogueOf } from "./kind.ts";
import { findRecords } from "./rows.ts";

export function notFound(id: string): HaimaError {
  return new HaimaError(
    "NOT_FOUND",
    say`Nothing has the id "${id.slice(0, 200)}".`,
    "Use an id that search or browse returned.",
  );
}

export function textOfRecord(kind: RecordKind, record: Fields, context: Context): string {
  const texts = kind.columns.flatMap(
    ({ name, isText }) => (isText && typeof record[name] === "string" && record[name]) || [],
  );
  return kind.describe?.(record, context) ?? texts.join("\n");
}

/** The text of the record with this id, if the caller may see it. It is of any kind, unless `only` names one. */
export async function readRecord(context: Context, id: string, only?: string): Promise<Readable | undefined> {
  for (const kind of (await catalogueOf(context)).kinds.filter(({ name }) => name === (only ?? name))) {
    const found = await (kind.read ? kind.read(context, id) : readRow(context, kind, id));
    if (found) return found;
  }
  return undefined;
}

async function readRow(context: Context, kind: RecordKind, id: string): Promise<Readable | undefined> {
  // A record that goes by a name would hide the page or conversation of that name.
  const [record] = kind.key[0] === "id" ? await findRecords<Fields>(context.db, kind, context.caller, [id]) : [];
  return record && record.state !== "withdrawn"
    ? { id, kind: kind.name, text: textOfRecord(kind, record, context) }
    : undefined;
}
