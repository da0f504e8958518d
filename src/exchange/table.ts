import * as z from "zod";
import { HaimaError } from "../base/errors.ts";
import type { Db, Row } from "../db/database.ts";
import { remainsOf } from "../facts/write.ts";
import { registerProjects } from "../projects/sql.ts";
import type { Change } from "../records/change.ts";
import type { RecordKind } from "../records/kind.ts";
import { listChanges, logChanges } from "../records/log.ts";
import { purgedAmong } from "../records/tombstones.ts";
import type { Context } from "../runtime/context.ts";
import { cleanText, cleanValue } from "../text/clean.ts";
import type { Merged } from "./format.ts";
import { type PortableTable, putRows, rowsAfter, rowsLike, TABLES } from "./portable-tables.ts";
import { projectsHere } from "./projects.ts";
import { RECORDS_A_PAGE, type Section } from "./section.ts";

export const Flag = z.codec(z.boolean().default(false), z.int(), { decode: Number, encode: Boolean });

/** A value that is stored as JSON text. */
export function json<Schema extends z.ZodType>(schema: Schema): z.ZodCodec<Schema, z.ZodString> {
  return z.codec(schema, z.string(), { decode: (value) => JSON.stringify(value), encode: (text) => JSON.parse(text) });
}

export interface TableRules {
  /** From a record's fields to the table's columns, and back. */
  fields: z.ZodRawShape;
  /** Free text, which is redacted on the way in. */
  prose?: string[];
  /** Its kind in the change log, where `undo` can take back its arrival. */
  kind?: string;
  /** Columns with ids whose purge keeps the row out. */
  restsOn?: string[];
  /** Whether a row replaces the stored one. Otherwise the stored one stays. */
  wins?(row: Row, stored: Row): boolean;
  /** For rows that have derived columns or tables. */
  save?(tx: Db, rows: Row[]): Promise<void>;
  /** Told of the rows that a purge kept out. */
  refused?(context: Context, rows: Row[], kinds: RecordKind[]): Promise<void>;
}

export function laterBy(column: string): TableRules["wins"] {
  return (row, stored) => Number(row[column]) > Number(stored[column]);
}

async function redacted(text: string, isJson: boolean): Promise<string> {
  return isJson ? JSON.stringify(await cleanValue(JSON.parse(text))) : (await cleanText(text)).text;
}

async function rowsOf(context: Context, { fields, prose = [] }: TableRules, records: Row[]): Promise<Row[]> {
  const columns = Object.keys(fields);
  const places = columns.filter((column) => column.endsWith("project"));
  const here = await projectsHere(
    context,
    records.flatMap((record) => places.map((place) => record[place] as string)),
  );
  const rows: Row[] = [];
  for (const record of records) {
    const row: Row = Object.fromEntries(columns.map((column) => [column, record[column] ?? null]));
    for (const place of places) row[place] = here(row[place] as string);
    for (const column of prose)
      row[column] &&= await redacted(row[column] as string, fields[column] instanceof z.ZodCodec);
    rows.push(row);
  }
  return rows;
}

/** Those whose arrival was undone, which a second import brings back as it does memories. */
export async function undoneAmong(
  db: Db,
  kind: string | undefined,
  stored: { id?: unknown; state?: unknown }[],
): Promise<Set<unknown>> {
  const targets = stored.flatMap(({ id, state }) => (kind && state === "withdrawn" ? [id as string] : []));
  const changes = await listChanges(db, { targets, kind }, "oldest", Number.MAX_SAFE_INTEGER);
  const latest = new Map(changes.map(({ target, action }) => [target, action]));
  return new Set(targets.filter((id) => latest.get(id) === "undo"));
}

function placeIn(cursor: string, { key, order = key }: PortableTable): (string | number)[] {
  if (cursor === "") return [];
  const place = cursor.split(" ").map((part) => Buffer.from(part, "base64url").toString());
  if (place.length === order.length) return order[0] === "num" ? [Number(place[0]) || 0] : place;
  throw new HaimaError("INVALID_INPUT", "cursor: not one that an export gave.", "Start again without it.");
}

/** The section of a table whose rows travel as they are. */
export function tableSection(type: keyof typeof TABLES, rules: TableRules): Section {
  const table: PortableTable = TABLES[type];
  const schema = z.object(rules.fields);
  const columns = Object.keys(rules.fields);
  const keyOf = (row: Row): string => JSON.stringify(table.key.map((column) => row[column]));
  const basesOf = (row: Row): string[] => (rules.restsOn ?? []).flatMap((column) => (row[column] as string) ?? []);

  async function store(context: Context, db: Db, rows: Row[], dryRun: boolean): Promise<Partial<Merged>> {
    const found = await rowsLike(db, table, columns, rows);
    const stored = new Map(found.map((row) => [keyOf(row), row]));
    const undone = await undoneAmong(db, rules.kind, found);
    const isNew = (row: Row): boolean => !stored.has(keyOf(row)) || (undone.has(row.id) && row.state === "active");
    const distinct = [...new Map(rows.map((row) => [keyOf(row), row])).values()];
    const taken = distinct.filter((row) => isNew(row) || rules.wins?.(row, stored.get(keyOf(row))!));
    const added = taken.filter(isNew).length;
    if (!dryRun && taken.length > 0) {
      await registerProjects(
        db,
        taken.flatMap((row) => (row.project as string) ?? []),
      );
      await (rules.save ? rules.save(db, taken) : putRows(db, table, taken));
      const changes = taken.map(
        (row): Change => ({ kind: rules.kind!, target: row.id as string, action: isNew(row) ? "add" : "import" }),
      );
      if (rules.kind) await logChanges(db, context.batch, changes);
    }
    return { added, updated: taken.length - added, unchanged: rows.length - taken.length };
  }

  return {
    type,
    schema,
    async page({ db }, scope, after) {
      const { rows, place } = await rowsAfter(db, table, columns, scope, placeIn(after, table), RECORDS_A_PAGE);
      const last = place?.map((value) => Buffer.from(String(value)).toString("base64url")).join(" ");
      return { records: rows.map((row) => z.encode(schema, row)), last };
    },
    async merge(context, records, { dryRun, kinds }) {
      const rows = await rowsOf(context, rules, records as Row[]);
      const purged = await purgedAmong(context.db, rows.flatMap(basesOf).map(remainsOf));
      const isPurged = (row: Row): boolean => basesOf(row).some((id) => purged.has(id));
      const kept = rows.filter((row) => !isPurged(row));
      const counts = await (dryRun
        ? store(context, context.db, kept, true)
        : context.db.write((tx) => store(context, tx, kept, false)));
      if (!dryRun && purged.size > 0) await rules.refused?.(context, rows.filter(isPurged), kinds);
      return { ...counts, skipped: rows.length - kept.length };
    },
  };
}
