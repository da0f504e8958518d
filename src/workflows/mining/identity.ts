import { derivedId } from "../../base/ids.ts";
import type { Privacy } from "../../memory/memories/path-rules.ts";
import { column } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { STORES_OWN } from "./machine.ts";
import type { Filing, UploadedFile, UploadedRecord } from "./upload.ts";

/** Part of every mined memory's identity, so that a private or project-limited miner never touches another's copy. */
export function ownerOf({ agent, projects }: Caller, { private: isPrivate }: Filing): string {
  return [isPrivate ? agent : "", ...(projects ?? [])].join("\n");
}

export function markOwnerOf(caller: Caller, filing: Filing, machine: string): string {
  return ownerOf(caller, filing) + (machine === STORES_OWN ? "" : `\t${machine}`);
}

export function originOf(owner: string, path: string, part?: string): string {
  return derivedId("", owner, path, part);
}

/** A conversation without a key of its own goes by its file's path. */
export function conversationOf(owner: string, key: string): string {
  return derivedId("c", owner, key);
}

export interface Owners {
  all: string[];
  of(record: UploadedRecord, path: string): string;
}

/** A document or conversation whose privacy has changed keeps the identity that it was first stored under. */
export async function ownersOf(
  { db, caller }: Context,
  privacy: Privacy | undefined,
  files: UploadedFile[],
): Promise<Owners> {
  const shared = ownerOf(caller, {});
  if (!privacy) return { all: [shared], of: () => shared };
  const agents = privacy.shared ? privacy.agents : [privacy.agent];
  const all = [...agents.map((agent) => ownerOf({ ...caller, agent }, { private: true })), shared];
  const keyOf = (owner: string, record: UploadedRecord, path: string): string =>
    record.kind === "document" ? originOf(owner, path, record.part) : conversationOf(owner, record.key ?? path);
  const keys = oneOf(
    files.flatMap(({ path, records }) => records.flatMap((record) => all.map((one) => keyOf(one, record, path)))),
  );
  const isTheirs = sql`(private = 1 and agent = ${caller.agent} or private = 0 and 1 = ${privacy.shared})`;
  const stored = new Set(
    await column(
      db,
      sql`select origin from memories where origin ${keys} and ${isTheirs}
        union select conversation from memories where conversation ${keys} and ${isTheirs}`,
    ),
  );
  return {
    all,
    of: (record, path) =>
      all.find((owner) => stored.has(keyOf(owner, record, path))) ?? (privacy.shared ? shared : all[0]!),
  };
}
