import { statSync } from "node:fs";
import { openFile } from "../sources/file.ts";
import type { Source } from "../sources/source.ts";
import { logSource } from "./log.ts";
import { ADAPTERS, HOSTS } from "./names.ts";
import { compressedLogSource } from "./zstd.ts";

let loaded: Promise<Source[]> | undefined;

/** Later hosts are asked first, since they tend to copy the envelope of an earlier one's log. */
async function load(): Promise<Source[]> {
  const readers = (await Promise.all(HOSTS.toReversed().map((host) => ADAPTERS[host].readers()))).flat();
  const formats = readers.filter((reader) => "take" in reader);
  return [...readers.filter((reader) => "read" in reader), logSource(formats), compressedLogSource(formats)];
}

export function historySources(): Promise<Source[]> {
  loaded ??= load();
  return loaded;
}

/** False for a file that none of the hosts' readers knows. One that cannot be opened is left for them to report. */
export function isHistory(path: string, sources: Source[]): boolean {
  try {
    const file = openFile(path, statSync(path).size, { maxBytes: 0, timeZone: "UTC" });
    return file.size === 0 || sources.some((source) => source.recognises(file));
  } catch {
    return true;
  }
}
