import type { JsonObject } from "../json.ts";
import type { ForeignDatabase } from "./database.ts";
import { objectIn } from "./store.ts";

export interface ChromaRow {
  id: string;
  /** The text is under `chroma:document`. */
  metadata: JsonObject;
  created: unknown;
}

export interface Collection {
  name: string;
  count(): number;
  rows(): Iterable<ChromaRow>;
}

const DELETE = 3;
const OF_COLLECTION = "e.segment_id in (select id from segments where collection = @id)";

export function isChroma(database: ForeignDatabase): boolean {
  return database.has("embedding_metadata", "key") && database.has("collections", "name");
}

function* storedRows(database: ForeignDatabase, id: unknown): Iterable<ChromaRow> {
  const fields = database.prepare("select * from embedding_metadata where id = ?");
  for (const row of database.prepare(`select * from embeddings e where ${OF_COLLECTION}`).iterate({ id })) {
    const metadata = fields.all(row.id).map((field) => {
      const flag = typeof field.bool_value === "number" ? field.bool_value === 1 : undefined;
      return [field.key, field.string_value ?? flag ?? field.int_value ?? field.float_value];
    });
    yield { id: String(row.embedding_id), metadata: Object.fromEntries(metadata), created: row.created_at };
  }
}

/** Chroma logs a write before it applies it, so one that was killed in between leaves rows only in the log. */
function queuedRows(database: ForeignDatabase, id: unknown): ChromaRow[] {
  if (!database.has("embeddings_queue", "topic", "metadata")) return [];
  const unapplied = database.prepare(`
    select id, operation, metadata, created_at from embeddings_queue q
    where instr(topic, @id) and not exists (select 1 from embeddings e where ${OF_COLLECTION} and e.embedding_id = q.id)
    order by seq_id`);
  const rows = new Map<string, ChromaRow>();
  for (const row of unapplied.iterate({ id })) {
    const key = String(row.id);
    const metadata = { ...rows.get(key)?.metadata, ...objectIn(row.metadata) };
    if (row.operation === DELETE) rows.delete(key);
    else rows.set(key, { id: key, metadata, created: row.created_at });
  }
  return [...rows.values()];
}

export function collectionsOf(database: ForeignDatabase): Collection[] {
  return [...database.rows("collections")].map(({ id, name }) => ({
    name: String(name),
    count: () =>
      Number(database.prepare(`select count(*) as n from embeddings e where ${OF_COLLECTION}`).get({ id })?.n),
    *rows() {
      yield* storedRows(database, id);
      yield* queuedRows(database, id);
    },
  }));
}
