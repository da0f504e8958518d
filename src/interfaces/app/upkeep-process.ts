import { once, setMaxListeners } from "node:events";
import { asHaimaError } from "../../base/errors.ts";
import { lowerPriority } from "../../base/processes.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { within } from "../../base/within.ts";
import { closeRuntime, type Runtime } from "../../store/runtime/context.ts";
import { runIfDue } from "../../store/runtime/jobs.ts";
import type { Errand, Order, Report } from "../../store/runtime/upkeep.ts";
import { invoke } from "./invoke.ts";
import { JOBS } from "./jobs.ts";
import { openStore } from "./open.ts";

const GRACE_MS = 2_000;

function run(runtime: Runtime, errand: Errand, stop: AbortSignal, onProgress: ProgressListener): Promise<unknown> {
  if ("job" in errand) return runIfDue(runtime, JOBS.find(({ name }) => name === errand.job)!, stop);
  return invoke(runtime, errand.caller, errand.operation, errand.input, { requestId: errand.requestId, onProgress });
}

/** The other end of `store/runtime/upkeep.ts`. It ends when the process that started it lets go, or dies. */
export async function serveUpkeep(): Promise<never> {
  lowerPriority();
  // Ctrl-C reaches this process too, whose server is still finishing its requests.
  process.on("SIGINT", () => undefined);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const underWay = new Set<Promise<unknown>>();
  let opening: Promise<Runtime> | undefined;
  const tell = (report: Report): unknown => process.connected && process.send!(report, () => undefined);
  process.on("message", (order: Order) => {
    if (order === "stop jobs") return stop.abort();
    const { id, config, errand } = order;
    opening ??= openStore(config);
    const work = opening
      .then((runtime) => run(runtime, errand, stop.signal, (progress) => tell({ id, progress })))
      .then(
        (result) => tell({ id, result }),
        (error) => tell({ id, error: asHaimaError(error).toJSON() }),
      )
      .finally(() => underWay.delete(work));
    underWay.add(work);
  });
  if (process.connected) await once(process, "disconnect");
  stop.abort();
  const closing = Promise.all(underWay).then(() => opening?.then(closeRuntime));
  await within(GRACE_MS, closing).catch(() => undefined);
  process.exit(0);
}
