import { constants, existsSync, statSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import pRetry from "p-retry";
import { HaimaError, reasonOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import type { Fetch } from "../network.ts";

export interface Download {
  url: URL;
  path: string;
  fetch: Fetch;
  signal: AbortSignal;
  onBytes: (bytes: number, total: number | undefined) => void;
}

const RETRIES = 3;
const ABSENT = [401, 403, 404];

async function continueDownload({ url, path, fetch, signal, onBytes }: Download): Promise<boolean> {
  const partial = `${path}.part`;
  const held = statSync(partial, { throwIfNoEntry: false })?.size ?? 0;
  const headers = { "accept-encoding": "identity", ...(held > 0 && { range: `bytes=${held}-` }) };
  const response = await fetch(url, { headers, signal });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (ABSENT.includes(response.status)) return false;
    if (response.status === 416) await rm(partial, { force: true });
    throw new Error(`HTTP ${response.status}`);
  }
  // A portal, or a wrong address, answers anything with a page. Once saved, it would pass for the file ever after.
  if (response.headers.get("content-type")?.startsWith("text/html")) {
    await response.body.cancel();
    throw new Error("a web page came in its place");
  }
  let position = response.status === 206 ? held : 0;
  const length = Number(response.headers.get("content-length"));
  const total = length > 0 ? position + length : undefined;
  await mkdir(dirname(path), { recursive: true });
  // Each write names its position, so two processes that fetch the same file at once write the same bytes.
  const file = await open(partial, constants.O_CREAT | constants.O_WRONLY);
  try {
    for await (const chunk of response.body) {
      await file.write(chunk, 0, chunk.length, position);
      position += chunk.length;
      onBytes(position, total);
    }
    await file.truncate(position);
  } finally {
    await file.close();
  }
  await rename(partial, path);
  return true;
}

/** Fetches a file, going on from what an earlier try left. False if the server has none. */
export async function download(job: Download): Promise<boolean> {
  const attempt = (): boolean | Promise<boolean> => existsSync(job.path) || continueDownload(job);
  return pRetry(attempt, { retries: RETRIES, minTimeout: 250, signal: job.signal }).catch((error) => {
    job.signal.throwIfAborted();
    throw new HaimaError(
      "PROVIDER_FAILED",
      say`Could not download ${job.url.host}${job.url.pathname}: ${reasonOf(error)}.`,
      "Try again, which resumes; or set HF_ENDPOINT to a mirror, or name a folder that holds the model.",
    );
  });
}
