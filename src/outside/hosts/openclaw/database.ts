import { basename } from "node:path";
import { HaimaError } from "../../../base/errors.ts";
import { firstColumn, type SqliteHandle } from "../../../store/db/sqlite/driver.ts";
import { arrayOf, objectOf, tryJson } from "../../sources/json.ts";
import { isArchived } from "../../sources/sibling-files.ts";
import type { Source } from "../../sources/source.ts";
import { readDatabaseOf } from "../database.ts";
import { readLines } from "../read-log.ts";
import { openclaw } from "./transcript.ts";

/** Rows are not committed in the order of their times. */
const OVERLAP = 60_000;

async function eventsOf(database: SqliteHandle, session: string): Promise<string[]> {
  const { decompress } = await import("fzstd");
  const rows = database.prepare("select * from transcript_events where session_id = ? order by seq").all(session);
  return rows.map(({ event_json, event_zstd }) => event_json ?? Buffer.from(decompress(event_zstd)).toString());
}

/** An agent's database also holds its credentials, so only the two tables of conversations are read. */
export const openclawDatabase: Source = {
  name: "openclaw",
  recognises: (file) => basename(file.path) === "openclaw-agent.sqlite" && !isArchived(file),
  read: (file, options) =>
    readDatabaseOf("OpenClaw", file, async function* (database) {
      const { since = 0, conversations } = objectOf(tryJson(options.cursor ?? ""));
      const [newest] = firstColumn<number | null>(database.prepare("select max(created_at) from transcript_events"));
      const changed = database.prepare(`select session_id from session_windows w
        where spawned_by is null and (session_id in (select value from json_each(?)) or exists
          (select 1 from transcript_events e where e.session_id = w.session_id and e.created_at >= ?))
        order by created_at`);
      for (const session of firstColumn<string>(changed, JSON.stringify(arrayOf(conversations)), Number(since))) {
        try {
          yield* readLines(openclaw, file, options, await eventsOf(database, session));
        } catch (error) {
          if (!(error instanceof HaimaError && error.code === "NO_MESSAGES")) throw error;
        }
      }
      yield { kind: "cursor", cursor: JSON.stringify({ since: (newest ?? 0) - OVERLAP }) };
    }),
};
