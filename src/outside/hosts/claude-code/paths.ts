import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Environment } from "../../../store/settings/settings.ts";
import { objectOf, stringOf, tryJson } from "../../sources/json.ts";
import { filesUnder } from "../files.ts";

/** For one of Claude Code's own memory files, the folder of the transcripts that it lies beside. */
export function notesProject(path: string): string | undefined {
  return /^(.*[\\/]projects[\\/][A-Za-z]?-[^\\/]*)[\\/]memory[\\/].*\.md$/.exec(path)?.[1];
}

/** The setting `autoMemoryDirectory` puts the memory files of all projects in one folder. */
export function movedNotes(root: string, environment: Environment): string[] {
  const settings = join(root, "settings.json");
  const moved = objectOf(existsSync(settings) && tryJson(readFileSync(settings, "utf8"))).autoMemoryDirectory;
  const folder = stringOf(moved)?.replace(/^~/, () => userHome(environment));
  return folder ? filesUnder(folder, /\.md$/, 1) : [];
}
