import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export function backupFolder(home: string): string {
  return join(home, "backups");
}

export function listBackups(home: string): string[] {
  const folder = backupFolder(home);
  return existsSync(folder)
    ? readdirSync(folder)
        .sort()
        .map((name) => join(folder, name))
    : [];
}
