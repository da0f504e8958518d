import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { retryWhileHeld } from "../../base/held-file.ts";
import { say } from "../../base/locale/say.ts";
import { oceanOf } from "../../knowledge/vault/vaults.ts";
import { isInside, realPath } from "../../outside/sources/walk.ts";
import type { BackedUpFile } from "../../store/db/backup-file.ts";
import { saveSettings } from "../../store/settings/save.ts";
import type { Config } from "../../store/settings/settings.ts";

const LARGEST_FILE = 100 * 2 ** 20;
const OWN_FILES = ["identity.txt", "aliases.yaml"];
export const VAULT = "vault/";
const CAPTURE = "capture.json";
const CaptureRules = z.object({ pauses: z.array(z.string()), exclude: z.array(z.string()) });

export interface FileReport {
  files: number;
  warnings: string[];
}

function* under(folder: string, prefix: string, home: string): Iterable<{ path: string; file: string }> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const file = join(folder, entry.name);
    if (entry.name.startsWith(".") || file === home) continue;
    if (entry.isDirectory()) yield* under(file, `${prefix}${entry.name}/`, home);
    else if (entry.isFile()) yield { path: prefix + entry.name, file };
  }
}

/** The identity, the aliases, the vault without hidden files or links, and what capture must leave out.
 * Other settings stay out, since they hold keys. */
export function* filesToBackUp(config: Config, report: FileReport): Iterable<BackedUpFile> {
  const vault = oceanOf(config).root;
  const all = [
    ...OWN_FILES.map((path) => ({ path, file: join(config.home, path) })),
    ...(existsSync(vault) ? under(vault, VAULT, config.home) : []),
  ];
  for (const { path, file } of all) {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) continue;
    if (size > LARGEST_FILE) report.warnings.push(say`${file} is over 100 MB, and was left out.`);
    else {
      report.files++;
      yield { path, data: readFileSync(file) };
    }
  }
  const { pauses, exclude } = config.capture;
  if (!config.endUser && pauses.length + exclude.length > 0)
    yield { path: CAPTURE, data: Buffer.from(JSON.stringify({ pauses, exclude })) };
}

/** Undefined for a name that no backup of ours holds, or that leads out of the vault. */
export function destinationOf(config: Config, path: string): string | undefined {
  if (OWN_FILES.includes(path)) return join(config.home, path);
  if (!path.startsWith(VAULT) || /[/\\]\.|\0/.test(path)) return undefined;
  mkdirSync(oceanOf(config).root, { recursive: true, mode: 0o700 });
  const vault = realpathSync.native(oceanOf(config).root);
  const file = resolve(vault, path.slice(VAULT.length));
  return isInside(realPath(file), vault) ? file : undefined;
}

/** The backup's pauses and exclusions join this machine's. A pause that has been ended here stays ended. */
async function restoreCaptureRules({ home, capture }: Config, data: Uint8Array): Promise<void> {
  const saved = CaptureRules.parse(JSON.parse(Buffer.from(data).toString()));
  const begun = new Set(capture.pauses.map((pause) => pause.split("/")[0]));
  const pauses = [...saved.pauses.filter((pause) => !begun.has(pause.split("/")[0])), ...capture.pauses];
  await saveSettings(home, {
    "capture.pauses": pauses,
    "capture.exclude": [...new Set([...saved.exclude, ...capture.exclude])],
  });
}

/** Files made since the backup stay where they are: the vault may hold a person's own notes. */
export async function restoreFiles(config: Config, files: AsyncIterable<BackedUpFile>): Promise<FileReport> {
  const report: FileReport = { files: 0, warnings: [] };
  for await (const { path, data } of files) {
    if (path === CAPTURE && !config.endUser) {
      await restoreCaptureRules(config, data);
      continue;
    }
    const file = destinationOf(config, path);
    if (!file) {
      report.warnings.push(say`${path} would lie outside the vault, and was left out.`);
      continue;
    }
    report.files++;
    if (existsSync(file) && readFileSync(file).equals(data)) continue;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    await retryWhileHeld(() => writeFileAtomic(file, Buffer.from(data), existsSync(file) ? {} : { mode: 0o600 }));
  }
  return report;
}
