import { HaimaError, messageOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { sqliteFailure } from "../../../store/db/sqlite/driver.ts";
import { ForeignDatabase } from "./database.ts";
import { mem } from "./mem.ts";
import { memocean } from "./memocean.ts";
import { memoryServer } from "./memory-server.ts";
import { memorymcp } from "./memorymcp.ts";
import { mempalace } from "./mempalace.ts";
import { shoucang } from "./shoucang.ts";
import { childrenOf, type Entry, isFolder, type Store } from "./store.ts";

const STORES: Store[] = [memocean, mem, mempalace, memorymcp, shoucang, memoryServer];

function failure(path: string, error: unknown): HaimaError {
  const isDamaged = sqliteFailure(error) === "damaged" || sqliteFailure(error) === "error";
  return new HaimaError(
    isDamaged ? "FILE_CORRUPT" : "FILE_UNREADABLE",
    say`Could not read ${path}: ${messageOf(error)}.`,
    "Close the program that owns it, or use a backup. What was imported so far is kept, and will not be added twice.",
  );
}

/** All that other memory systems keep at a path. One folder may hold several, as mem and MemPalace share theirs. */
export function* readStores(path: string, timeZone: string): Iterable<{ system: string; entry?: Entry }> {
  const opened = new Map<string, ForeignDatabase | undefined>();
  const databases = (place: string): ForeignDatabase[] =>
    (isFolder(place) ? childrenOf(place, /\.(?:db|sqlite3?)$/i) : [place]).flatMap((file) => {
      if (!opened.has(file)) opened.set(file, ForeignDatabase.open(file));
      return opened.get(file) ?? [];
    });
  try {
    for (const { system, partsAt } of STORES) {
      for (const part of partsAt({ path, isFolder: isFolder(path), timeZone, databases })) {
        // So that an empty store is still recognised.
        yield { system };
        for (const entry of part) yield { system, entry };
      }
    }
  } catch (error) {
    throw failure(path, error);
  } finally {
    for (const database of opened.values()) database?.close();
  }
}
