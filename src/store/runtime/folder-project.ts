import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import { userHome } from "../settings/home.ts";
import type { Config } from "../settings/settings.ts";

/** Where desktop programs start the servers that they run, when they have no folder of their own. */
const SYSTEM_FOLDER =
  /^[a-z]:\/(?:windows|program files[^/]*)\/|\/appdata\/(?!local\/temp\/)|\.app\/contents\/|\/library\/application support\//i;

export type Surroundings = Pick<Config, "environment" | "home">;

function real(path: string): string {
  return (existsSync(path) ? realpathSync.native(path) : path).normalize("NFC");
}

/** With forward slashes, and one at its end. */
function asPrefix(path: string): string {
  return `${path.replaceAll("\\", "/").replace(/\/+$/, "")}/`;
}

export function isWithin(path: string, folder: string): boolean {
  return asPrefix(path).startsWith(asPrefix(folder));
}

/**
 * A folder outside git is a project of its own. The home folder and what lies above it are none, nor is a temporary
 * folder: the system's own, or one made directly in it.
 */
export function folderProject(directory: string, { environment, home }: Surroundings): string | undefined {
  const folder = real(directory);
  const temporary = ["/tmp", "/var/tmp", tmpdir(), environment.TMPDIR, environment.TEMP].flatMap((one) =>
    one ? real(one) : [],
  );
  const isNowhere =
    /^(?:[a-z]:)?[\\/]?$/i.test(folder) ||
    isWithin(real(userHome(environment)), folder) ||
    isWithin(folder, real(home)) ||
    temporary.some((one) => one === folder || one === dirname(folder)) ||
    SYSTEM_FOLDER.test(asPrefix(folder));
  return isNowhere ? undefined : folder;
}
