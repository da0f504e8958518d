import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { HaimaError } from "../../../base/errors.ts";
import { allowedPath, isInside, walk } from "../../../outside/sources/walk.ts";
import { expandPath } from "../../../store/settings/home.ts";
import { machineOf } from "../../../workflows/mining/machine.ts";
import { allSources, placeOf } from "../memories.ts";
import { translate } from "../translation.ts";

export const sync = translate({
  description: "Prune drawers whose source file is gone or ignored. Only counts, unless apply is set.",
  input: { project_dir: z.string().optional(), wing: z.string().optional(), apply: z.boolean().default(false) },
  effect: "removes",
  async run({ project_dir, wing, apply }, session) {
    const { call, caller, config } = session;
    const named = project_dir ?? caller.place.directory;
    if (!named) throw new HaimaError("INVALID_INPUT", "project_dir: required.", "Name the folder to compare with.");
    const folder = allowedPath(expandPath(named, config.environment, caller.place.directory), caller.roots);
    const present = new Set<string>();
    const fail = (_path: string, error: HaimaError): never => {
      throw error;
    };
    walk(
      folder,
      { gitignore: true, dataFolder: config.home },
      { file: (path) => present.add(path), skip: () => undefined, fail },
    );

    const { project } = placeOf(wing);
    const counts = { kept: 0, gitignored: 0, missing: 0, out_of_scope: 0 };
    const stale = new Map<string, number>();
    for await (const { source, count } of allSources(session, project)) {
      if (!isAbsolute(source) || !isInside(source, folder)) counts.out_of_scope += count;
      else if (present.has(source)) counts.kept += count;
      else {
        counts[existsSync(source) ? "gitignored" : "missing"] += count;
        stale.set(source, count);
      }
    }
    const { total: scanned } = await call("list_memories", { project, limit: 1, budget: 1 });
    const machine = machineOf(config);
    const { sources: mined } = await call("mined_files", { under: folder, machine });
    let removed = 0;
    for (const source of apply ? stale.keys() : []) {
      // A document that another machine mined is not missing here.
      const isDocument =
        (await call("list_memories", { source, project, kind: "document", limit: 1, budget: 1 })).total > 0;
      if (isDocument && !mined.includes(source)) continue;
      // Withdrawn, it comes back with its file, as after a change of branch.
      if (isDocument) removed += (await call("upload", { files: [], removed: [source], machine })).pruned;
      else removed += (await call("forget", { source, project, yes: true })).forgotten;
    }
    return {
      success: true,
      scanned,
      ...counts,
      no_source: Object.values(counts).reduce((rest, count) => rest - count, scanned),
      removed_drawers: removed,
      removed_closets: 0,
      dry_run: !apply,
      unresolved: 0,
      unresolved_by_source: {},
      by_source: Object.fromEntries(stale),
    };
  },
});
