import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ProgressListener } from "../../base/progress.ts";
import { type BackedUpFile, discard, END_USERS, fillBackup } from "../../store/db/backup-file.ts";
import { allEndUsers, inStoreNamed } from "../../store/end-users/stores.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { type FileReport, filesToBackUp } from "./files.ts";

/** The files of a backup: the store's own, and then a whole backup of each end user's store. They are made in `scratch`. */
export async function* filesWithEndUsers(
  runtime: Runtime,
  scratch: string,
  report: FileReport & { memories: number },
  progress: ProgressListener,
): AsyncIterable<BackedUpFile> {
  yield* filesToBackUp(runtime.config, report);
  const names = await allEndUsers(runtime);
  if (names.length > 0) mkdirSync(scratch, { mode: 0o700 });
  for (const [done, name] of names.entries()) {
    progress({ unit: "end users", done, total: names.length });
    const path = join(scratch, name);
    const memories = await inStoreNamed(runtime, name, ({ db, config }) =>
      fillBackup(db, path, filesToBackUp(config, report), () => undefined),
    );
    report.memories += memories ?? 0;
    if (memories !== undefined) yield { path: END_USERS + name, data: readFileSync(path) };
    discard(path);
  }
}
