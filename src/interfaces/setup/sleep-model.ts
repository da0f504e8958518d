import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Host } from "../../outside/hosts/names.ts";
import { programPath } from "../../outside/hosts/setup/launch.ts";
import { PLAIN_MODES } from "../../outside/providers/host-llm.ts";
import { MODEL_HOSTS, type ModelHost } from "../../store/settings/sections/sleep.ts";
import type { Config } from "../../store/settings/settings.ts";

interface Wish {
  host?: Host;
  remove?: boolean;
  dry_run?: boolean;
  yes?: boolean;
  sleep_model?: boolean;
}

function costOf({ sleep }: Config, host: ModelHost): string {
  return (
    `Sleep would send what you say to your agents, without code, logs, secrets or private memories, to the model that ${host} is ` +
    `signed in to. That spends your plan or credit: about 2,000 to 6,000 tokens a call, and at most ${sleep.daily_tokens.toLocaleString("en")} ` +
    "a day (sleep.daily_tokens), plus what the host adds to each call."
  );
}

/** In full, since sleep may start from a desktop host whose PATH is bare. */
function programOf({ environment }: Config, host: ModelHost): string | undefined {
  return programPath(PLAIN_MODES[host].program, environment, [".exe", ""]);
}

/** The settings that let sleep use this host's model, or stop it. It takes `--sleep-model` or a yes to this very question. */
export async function sleepModelSettings(
  config: Config,
  wish: Wish,
  ask: ((question: string) => Promise<boolean>) | undefined,
  notes: string[],
): Promise<Record<string, unknown>> {
  const host = MODEL_HOSTS.find((name) => name === wish.host);
  const { llm, sleep } = config;
  if (wish.remove)
    return host && sleep.host === host ? { "sleep.host": undefined, "sleep.host_program": undefined } : {};
  if (wish.sleep_model && (!host || config.url)) {
    const [message, next] = host
      ? ["sleep runs on the server, where this host is not signed in", say("Set `llm` there.")]
      : ["it needs a host that can be run as a model", say`Name one of ${MODEL_HOSTS.join(", ")}.`];
    throw new HaimaError("INVALID_INPUT", `sleep_model: ${message}.`, next);
  }
  if (!host) return {};
  const program = programOf(config, host);
  const hasLlm = Boolean(llm.command ?? llm.model);
  if (wish.sleep_model) {
    notes.push(costOf(config, host).replace("would send", "sends"), "To stop it: haima config sleep.model false");
    if (hasLlm) notes.push(say("`llm` is set, and sleep uses that for as long as it is."));
    if (!program) notes.push(say`${PLAIN_MODES[host].program} is not on PATH: name it in sleep.host_program.`);
  } else {
    if (hasLlm || sleep.host || !sleep.model || config.url || !program) return {};
    const question = say`Let ${host}'s model read what you type to your agents, to find more of your rules and decisions? It spends your plan or credit: a few thousand tokens a conversation, and at most ${sleep.daily_tokens.toLocaleString("en")} a day.`;
    if (wish.yes || wish.dry_run || !(await ask?.(question))) {
      notes.push(`Sleep reads by rules alone. To let it use ${host}'s model: haima setup ${host} --sleep-model`);
      return {};
    }
  }
  const isSame = sleep.host === host;
  const path = program ?? (isSame ? sleep.host_program : undefined);
  if (isSame && sleep.model && sleep.host_program === path) return {};
  return { "sleep.host": host, "sleep.host_program": path, ...(!sleep.model && { "sleep.model": true }) };
}
