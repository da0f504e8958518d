import { setTimeout as pause } from "node:timers/promises";
import { hostState } from "../../outside/hosts/host-state.ts";
import { HOSTS } from "../../outside/hosts/names.ts";
import { stringOf } from "../../outside/sources/json.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { Connection } from "../client/connect.ts";
import { printed } from "../hooks/answer.ts";
import { eventOf } from "../hooks/event.ts";
import { rehearse } from "../hooks/rehearsal.ts";
import { StandingHooks } from "../hooks/standing.ts";

/** The host's handshake comes first. */
const WARM_UP_AFTER_MS = 20;

export interface HookTool {
  /** Takes an event as `haima hook` does, with the name of its host, and gives what that would print. */
  run(input: Record<string, unknown>): Promise<string>;
  /** Loads what recall needs while the user types the first prompt, if this server's host will call. */
  warmUp(client: string | undefined): void;
  close(): Promise<void>;
}

/** For the plugin's server, when `setup` has registered another. */
export const SILENT_HOOKS: HookTool = { run: async () => "", warmUp() {}, async close() {} };

function willBeCalled({ home, agent, environment }: Config): boolean {
  if (environment.HAIMA_INTERNAL) return false;
  const installations = HOSTS.flatMap((host) => hostState(home, host).installations ?? []);
  return Boolean(environment.CLAUDE_PLUGIN_ROOT) || installations.some((one) => one.callsServer && one.agent === agent);
}

/** `store` is given the agent's name, for when the settings have none. */
export function hookTool(config: Config, store: (agent: string | undefined) => Connection): HookTool {
  const { environment } = config;
  const hooks = new StandingHooks(environment, async ({ entry }) => store(entry.agent));
  const needed = new AbortController();
  let isCold = true;
  const warmUp = async (client: string | undefined): Promise<void> => {
    await pause(WARM_UP_AFTER_MS, undefined, { ref: false, signal: needed.signal });
    if (config.recall.enabled && willBeCalled(config)) await rehearse(store(client), needed.signal);
  };
  return {
    async run(input) {
      needed.abort();
      const event = eventOf(input, { host: stringOf(input.host) }, environment);
      return event ? printed(event, await hooks.answer(event)) : "";
    },
    warmUp(client) {
      if (isCold) warmUp(client).catch(() => undefined);
      isCold = false;
    },
    close() {
      needed.abort();
      return hooks.close();
    },
  };
}
