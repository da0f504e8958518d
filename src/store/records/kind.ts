import type { Db, Row } from "../db/database.ts";
import type { Sql } from "../db/sql.ts";
import type { Caller } from "../runtime/caller.ts";
import type { Batch, Context, Runtime } from "../runtime/context.ts";
import { defineService } from "../runtime/context.ts";
import type { Clocks } from "./clock.ts";
import type { Field } from "./field.ts";
import type { LoggedChange } from "./log.ts";
import type { Finding } from "./notice.ts";
import type { Tombstone } from "./tombstones.ts";
import type { Amendment } from "./write.ts";

/** A record of any kind, as the code that serves them all sees it. */
export type Fields = Record<string, unknown>;

export interface Readable {
  id: string;
  kind: string;
  text: string;
  /** The id of the memory that holds this text, where there is one. */
  memory?: string;
}

/** What an export is limited to. */
export interface Scope {
  viewer: Caller;
  project?: string;
  agent?: string;
  /** For a teammate: only what belongs to a project and is nobody's own. */
  share?: {
    conversations: boolean;
    /** For a team's sync folder: also skills, which it holds for approval, and what was taken back. */
    isTeam?: boolean;
    /** Those of these memories that the teammates have already. */
    heldAmong?(ids: string[]): Promise<Set<string>>;
  };
  /** Only the records that changes with these targets touched. */
  targets?: string[];
}

/** A record from another store, with when each of its fields was set. */
export interface Incoming<Stored = Fields> {
  record: Stored;
  clocks: Clocks;
}

/** What became of an incoming record. `purged` and `different` were left out: the second has other text here. */
export type MergeOutcome = "added" | "updated" | "unchanged" | "purged" | "different";

/** Work that has to wait until a whole purge is done. It is given every id that was purged. */
export type AfterPurge = (context: Context, ids: string[]) => Promise<unknown>;

/** Something that follows records of any kind. This is how a change reaches the folders above the one that made it. */
export interface Dependent {
  /** In the transaction that changed these records. */
  onChange?(context: Context, tx: Db, kind: RecordKind, amendments: Amendment[]): Promise<unknown>;
  /** The ids of what must be purged first, beyond the records that name these as a source. It may be asked twice. */
  beforePurge?(context: Context, kind: RecordKind, records: Fields[]): Promise<string[]>;
  /** In the transaction that deletes these records. */
  onPurge?(context: Context, tx: Db, kind: RecordKind, records: Fields[]): Promise<AfterPurge | undefined>;
  /** Once a purge is done, or tombstones have come. It may return the paths of copies that it could not clean. */
  afterPurge?(context: Context): Promise<string[] | undefined>;
  /** The ids of what these tombstones name, where hashing the ids of a kind's table does not find it. */
  entombed?(context: Context, tombstones: Tombstone[]): Promise<string[]>;
}

/** All that a new kind needs is its name, table, fields and `seenBy`. The rest is for kinds that differ. */
export interface Declaration<Stored> extends Dependent {
  /** Its name in the change log. */
  name: string;
  /** Its name in an export, if that is another. */
  type?: string;
  table: string;
  fields: { [Name in keyof Stored]-?: Field<Exclude<Stored[Name], undefined>> };
  /** Who may see it, in whatever state. `visibleTo` is the usual rule. */
  seenBy(viewer: Caller, table: string, byName: boolean): Sql;
  /** The fields that name it in every store. Default: `id`. With more than one it is not logged, and cannot be undone. */
  key?: (keyof Stored & string)[];
  /** What undoing its arrival leaves. Default: the state `withdrawn`. */
  absent?: Partial<Stored>;
  /** What `get` shows. Default: its text fields, one a line. */
  describe?(record: Stored, context: Context): string;
  /** Narrows an export. The table is `t`. */
  exported?(scope: Scope): Sql;
  /** The rows that mean something only in this store, which another store's tombstones never name. The table is `t`. */
  staysHere?: Sql;
  /** When a record that has no clocks, such as one in an export of release 0.1.0, last changed. */
  changedAt?(record: Stored): number | false;
  /** What else each change sets. */
  bookkeeping?(amendment: Amendment<Stored>, batch: Batch): Partial<Stored>;
  /** Inserts the rows, for a kind that has derived columns or tables. */
  insert?(tx: Db, rows: Row[], records: Stored[]): Promise<void>;
  /** Makes a `change` to these fields of some rows, for a kind whose derived tables follow them. A deletion changes all. */
  alter?(tx: Db, ids: string[], fields: string[], change: () => Promise<unknown>): Promise<void>;
  /** The other versions that a purge takes along. */
  versions?(db: Db, records: Stored[]): Promise<string[]>;
  /** More digests for its tombstone, by which the same content is known under another id. */
  contentDigests?(record: Stored): string[];
  /** The ids to purge because an import's records were kept out by a purge. */
  refused?(records: Stored[]): string[];

  // Each of these takes the place of the shared way, as a page must, since its file owns it.
  read?(context: Context, id: string): Promise<Readable | undefined>;
  undo?(context: Context, changes: LoggedChange[]): Promise<number>;
  list?(context: Context, scope: Scope, after: string): Promise<{ records: Incoming<Stored>[]; last?: string }>;
  merge?(context: Context, incoming: Incoming<Stored>[], dryRun: boolean): Promise<MergeOutcome[]>;
  /** It may prepare at once, and commits only `after` what comes before it. */
  store?(
    context: Context,
    fresh: Incoming<Stored>[],
    dryRun: boolean,
    after?: Promise<unknown>,
  ): Promise<MergeOutcome[]>;
  /** What to tell a connection that was shown the record, now that it or its source has changed. */
  drift?(context: Context, id: string, isSource: boolean): Promise<Finding>;
}

export type Column = Field<unknown>["traits"] & { name: string; column: string };

// biome-ignore lint/suspicious/noExplicitAny: a list of kinds holds records of many types
export interface RecordKind<Stored = any> extends Declaration<Stored> {
  type: string;
  key: (keyof Stored & string)[];
  absent: Partial<Stored>;
  columns: Column[];
  isLogged: boolean;
}

/** Declares a kind of record. Logging, history, undo, purge, export, merge and the notices of drift follow from it. */
export function defineRecord<Stored>(declaration: Declaration<Stored>): RecordKind<Stored> {
  const { name, type = name, key = ["id" as keyof Stored & string], absent = { state: "withdrawn" } } = declaration;
  const columns = Object.entries<Field<unknown>>(declaration.fields as never).map(([field, { traits }]) => ({
    ...traits,
    name: field,
    column: traits.column ?? field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
  }));
  return { ...declaration, type, key, absent: absent as Partial<Stored>, columns, isLogged: key.length === 1 };
}

export function idOf(kind: RecordKind, record: object): string {
  return kind.key.map((name) => (record as Fields)[name]).join("\n");
}

export function sourcesOf(kind: RecordKind, record: Fields): string[] {
  return kind.columns.flatMap(({ name, isSource }) => (isSource && (record[name] as string | null)) || []);
}

export interface Catalogue {
  /** In an export's order: a record comes after those that it derives from. */
  kinds: RecordKind[];
  /** The kinds, and whatever else follows records. */
  dependents: Dependent[];
}

const loaderOf = defineService((): { load?: () => Promise<Catalogue> } => ({}));

/** `app/` hands the list down. It is loaded on first use, since a search needs none of it. */
export function useCatalogue(runtime: Runtime, load: () => Promise<Catalogue>): void {
  loaderOf(runtime).load = load;
}

export function catalogueOf(runtime: Runtime): Promise<Catalogue> {
  return loaderOf(runtime).load!();
}
