import type { Config } from "../model/config.ts";
import { invoke } from "../operations/invoke.ts";
import { closeRuntime, openRuntime, type Runtime } from "../runtime/context.ts";
import type { Transport } from "./connection.ts";

/** Opens the store on first use, and tries again at the next if that failed. */
export function localTransport(config: Config, now?: () => number): Transport & { runtime(): Promise<Runtime> } {
  let opening: Promise<Runtime> | undefined;
  const runtime = (): Promise<Runtime> => {
    opening ??= openRuntime(config, now).catch((error) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  return {
    runtime,
    send: async (caller, name, input, options) => invoke(await runtime(), caller, name, input, options),
    async close() {
      const opened = opening;
      opening = undefined;
      await opened?.then(closeRuntime, () => undefined);
    },
  };
}
