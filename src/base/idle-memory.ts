import type { Readable } from "node:stream";

const IDLE_MS = 5_000;
const WORTH_A_PAUSE_BYTES = 8 * 2 ** 20;

/** Only the inspector's collection also shrinks the young heap, which one busy second grows to 32 MB for good. */
async function collect(): Promise<void> {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  // Inside the reply, this would wait for the collector that is calling it.
  setImmediate(() => session.disconnect());
}

/** For a process that mostly waits for `input`, and of which a user may have many. */
export function shrinkWhenIdle(input: Readable): void {
  let resting = 0;
  const timer = setTimeout(async () => {
    if (process.memoryUsage.rss() < resting + WORTH_A_PAUSE_BYTES) return;
    await collect().catch(() => undefined);
    resting = process.memoryUsage.rss();
  }, IDLE_MS).unref();
  input.on("data", () => timer.refresh());
}
