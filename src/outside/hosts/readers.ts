import { statSync } from "node:fs";
import { openFile } from "../sources/file.ts";
import type { Source } from "../sources/source.ts";
import { ADAPTERS, HOSTS, type Host } from "./names.ts";
import { logArraySource, logSource, resavedLogSource } from "./read-log.ts";
import { compressedLogSource } from "./zstd.ts";

let loaded: Promise<Source[]> | undefined;

/** Later hosts are asked first, since they tend to copy the envelope of an earlier one's log. */
async function load(hosts: readonly Host[]): Promise<Source[]> {
  const readers = (await Promise.all(hosts.toReversed().map((host) => ADAPTERS[host].readers()))).flat();
  const formats = readers.filter((reader) => "take" in reader);
  return [
    ...readers.filter((reader) => "read" in reader),
    resavedLogSource(formats),
    logArraySource(formats),
    logSource(formats),
    compressedLogSource(formats),
  ];
}

export function historySources(): Promise<Source[]> {
  loaded ??= load(HOSTS);
  return loaded;
}

/** False for a file that none of this host's readers knows. One that cannot be opened is left for them to report. */
export async function isHistoryOf(host: Host, path: string): Promise<boolean> {
  const sources = await load([host]);
  try {
    const file = openFile(path, statSync(path).size, { maxBytes: 0, timeZone: "UTC" });
    return file.size === 0 || sources.some((source) => source.recognises(file));
  } catch {
    return true;
  }
}
