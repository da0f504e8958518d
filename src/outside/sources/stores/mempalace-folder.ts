import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { expandPath, userHome } from "../../../store/settings/home.ts";
import type { Environment } from "../../../store/settings/settings.ts";

const SIGNS_OF_USE = ["config.json", "people_map.json", join("palace", "chroma.sqlite3")];

/** Where MemPalace keeps its files, if it has any. Since 3.11 a new install no longer uses `~/.mempalace`. */
export function mempalaceFolder(environment: Environment): string | undefined {
  const { MEMPALACE_CONFIG_DIR: named, XDG_CONFIG_HOME: shared = "" } = environment;
  if (named?.trim()) return expandPath(named, environment);
  const older = join(userHome(environment), ".mempalace");
  const newer = join(isAbsolute(shared) ? shared : join(userHome(environment), ".config"), "mempalace");
  return SIGNS_OF_USE.some((name) => existsSync(join(older, name))) ? older : [newer, older].find(existsSync);
}
