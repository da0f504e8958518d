import { messageOf } from "../../base/errors.ts";
import { providersOf } from "../../outside/providers/service.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import type { Log } from "./log.ts";

const RENEW_MS = 2_000;

/** Keeps the local embedding model open to the other processes on this data folder, whichever it is by now. The result stops that. */
export async function shareModel(runtime: Runtime, log: Log): Promise<() => void> {
  const lend = async (): Promise<void> => {
    try {
      await providersOf(runtime).lend();
    } catch (error) {
      clearInterval(timer);
      log("warn", "model not shared", { reason: messageOf(error) });
    }
  };
  const timer = setInterval(lend, RENEW_MS).unref();
  await lend();
  return () => clearInterval(timer);
}
