import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const PATIENCE_MS = 5_000;

interface Announcement {
  url: string;
  instance: string;
}

function pathIn(home: string): string {
  return join(home, "server.json");
}

export function announce(home: string, { url, instance }: Announcement): void {
  writeFileSync(pathIn(home), JSON.stringify({ url, instance }), { mode: 0o600 });
}

/** The address of the server last started on this data folder, if it is still the one that answers there. */
export async function findServer(home: string): Promise<string | undefined> {
  try {
    const { url, instance }: Announcement = JSON.parse(await readFile(pathIn(home), "utf8"));
    const response = await fetch(`${url}/health`, { signal: AbortSignal.timeout(PATIENCE_MS), redirect: "error" });
    return ((await response.json()) as Partial<Announcement>).instance === instance ? url : undefined;
  } catch {
    return undefined;
  }
}
