import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { asHaimaError, HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { lowerPriority } from "../../base/processes.ts";
import { hostState, lastWritten, updateHostState } from "../../outside/hosts/host-state.ts";
import { ADAPTERS, HOSTS, type Host, isHost } from "../../outside/hosts/names.ts";
import { historyPaths } from "../../outside/hosts/paths.ts";
import { isHistoryOf } from "../../outside/hosts/readers.ts";
import { isExcluded, isPaused } from "../../store/runtime/capture-rules.ts";
import type { Client } from "../../store/runtime/operation.ts";
import { homeOf } from "../../store/settings/home.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Config, Environment } from "../../store/settings/settings.ts";
import type { Destination } from "../mining/destination.ts";
import { mine } from "../mining/mine.ts";
import { clientDestination } from "../mining/operations.ts";
import { pathsOf } from "./paths.ts";
import { Spool, type SpoolEntry, type Taken } from "./spool.ts";

const DAY = 86_400_000;
/** Hosts write a turn's last reply a moment after they announce its end. */
const SETTLE = 500;
/** Files' clocks run a little behind, and on some disks tick every two seconds. */
const CLOCK_SLACK = 2000;

/** Reaches the store that these settings name, here or on a server. */
export type Connect = (config: Config, from: { directory: string }) => { client(): Client; close(): Promise<void> };

export interface Drained {
  added: number;
  errors: { host: Host | "spool"; message: string }[];
}

/** Some hosts keep everything in one file. Reading a part of it must not mark it as read, or a backfill would skip the rest. */
function partOnly(destination: Destination, cursor: string): Destination {
  return {
    ...destination,
    marks: async (paths) => paths.map((path) => ({ path, cursor, fingerprint: null, memories: 0 })),
    send: (upload, after) =>
      destination.send(
        { ...upload, files: upload.files.map((file) => ({ ...file, cursor: null, fingerprint: null })) },
        after,
      ),
  };
}

async function capture(
  connect: Connect,
  config: Config,
  agent: string,
  paths: string[],
  cursor?: string,
): Promise<number> {
  const connection = connect({ ...config, agent, project: undefined }, { directory: config.home });
  try {
    const whole = clientDestination(connection.client());
    const report = await mine(config, cursor ? partOnly(whole, cursor) : whole, { paths, filing: {} }, () => undefined);
    const failure = report.errors.find(({ code }) => code !== "NO_MESSAGES");
    if (failure) throw new HaimaError(failure.code, `${failure.path}: ${failure.message}`, failure.next);
    return report.added;
  } finally {
    await connection.close();
  }
}

/** Imports one host's spooled conversations, then whatever else changed since the last scan. */
async function drainHost(
  connect: Connect,
  config: Config,
  host: Host,
  taken: Taken[],
  drained: Drained,
): Promise<void> {
  const started = Date.now();
  const state = hostState(config.home, host);
  let [succeeded, failed, isDown] = [false, "", false];
  const attempt = async (
    agent: string,
    paths: string[],
    conversations: string[],
    since?: number,
  ): Promise<"done" | "refused" | "later"> => {
    if (isDown) return "later";
    try {
      drained.added += await capture(connect, config, agent, paths, await ADAPTERS[host].part?.(conversations, since));
    } catch (thrown) {
      const { code, message, next } = asHaimaError(thrown);
      // A conversation that has only just begun has no messages either.
      if (code === "NO_MESSAGES") return "done";
      failed = `${message} ${next}`;
      if (/^(?:FORBIDDEN|TOO_LARGE|INVALID_INPUT)$/.test(code)) return "refused";
      isDown = !/^(?:FILE|ARCHIVE|UNKNOWN|NO)_/.test(code);
      return isDown || code === "FILE_UNREADABLE" ? "later" : "done";
    }
    succeeded = true;
    return "done";
  };

  for (const item of taken) {
    const entry = item.entry!;
    const paths = pathsOf(entry);
    // A transcript that is missing may still be on its way.
    const isLost = paths.length === 0 && started - item.time > DAY;
    const outcome = paths.length > 0 && (await attempt(entry.agent, paths, [entry.conversation ?? ""]));
    if (outcome === "refused") failed += say` Its entry was set aside as ${item.setAside()}.`;
    else if (isLost || outcome === "done") item.done();
  }

  const user = state.installations?.find((installation) => !installation.directory);
  const since = Math.max(state.scanned ?? 0, user?.time ?? 0);
  const missed = user ? historyPaths(host, user.variables).filter((path) => lastWritten(path) >= since) : [];
  const scan = (paths: string[]): ReturnType<typeof attempt> => attempt(user!.agent, paths, [], since);
  const outcomes = missed.length > 0 ? [await scan(missed)] : [];
  // One conversation that is refused must not keep out the others.
  if (outcomes[0] === "refused" && missed.length > 1) for (const path of missed) outcomes.push(await scan([path]));
  const scanned = outcomes.length > 0 && !outcomes.includes("later");
  if (failed) drained.errors.push({ host, message: failed });
  if (!succeeded && !failed && !scanned) return;
  await updateHostState(config.home, host, {
    ...(scanned && { scanned: started - CLOCK_SLACK }),
    ...(succeeded && { success: Date.now() }),
    ...(failed && { error: { time: Date.now(), message: failed } }),
  });
}

/** Other editors run Claude Code's hooks too. Their conversations are captured only once they are set up themselves. */
async function isWanted(config: Config, { entry, time }: Pick<Taken, "entry" | "time">): Promise<boolean> {
  const { host, folders = [], transcript } = entry!;
  if (isPaused(config, time) || folders.some((folder) => isExcluded(config, folder))) return false;
  return !transcript || !existsSync(transcript) || isHistoryOf(host, transcript);
}

/** Reads one conversation at once, and leaves the spool as it is. */
export async function captureNow(
  connect: Connect,
  config: Config,
  item: { entry: SpoolEntry; time: number },
): Promise<void> {
  if (isPaused(config, Date.now()) || !(await isWanted(config, item))) return;
  const { host, agent, conversation = "" } = item.entry;
  const paths = pathsOf(item.entry);
  if (paths.length > 0) await capture(connect, config, agent, paths, await ADAPTERS[host].part?.([conversation]));
}

async function drainTaken(connect: Connect, config: Config, taken: Taken[]): Promise<Drained> {
  const drained: Drained = { added: 0, errors: [] };
  const paused = isPaused(config, Date.now());
  const wanted: Taken[] = [];
  for (const item of taken) {
    if (item.entry && (await isWanted(config, item))) wanted.push(item);
    else if (item.entry) item.done();
    else
      drained.errors.push({
        host: "spool",
        message: say`An entry cannot be read, and was set aside as ${item.setAside()}.`,
      });
  }
  for (const host of paused ? [] : HOSTS) {
    const own = wanted.filter(({ entry }) => entry!.host === host);
    await drainHost(connect, config, host, own, drained);
  }
  return drained;
}

/** Imports what the spool holds and what the hooks missed, through the readers that a backfill uses. */
export function drain(connect: Connect, config: Config): Promise<Drained> {
  return drainTaken(connect, config, new Spool(config.home).take());
}

/** With no server and no live MCP process, nothing else would start them. Each records its own failures. */
async function syncAndSleep(connect: Connect, config: Config): Promise<void> {
  const { client, close } = connect({ ...config, url_retry_seconds: 0 }, { directory: config.home });
  // Sync comes before sleep, which then leaves to another machine what both captured, and after it, to send what it
  // learnt. A server syncs its own store.
  for (const name of config.url ? ["sleep"] : ["sync", "sleep", "sync"])
    await client()
      .send(name, name === "sleep" ? { if_due: true } : {})
      .catch(() => undefined);
  await close();
}

/** The one background process. A hook took the spool's lock for it, and it ends when the spool is quiet. */
export async function drainWhileLocked(connect: Connect, environment: Environment): Promise<void> {
  lowerPriority();
  const home = homeOf(environment);
  const spool = new Spool(home);
  setInterval(() => spool.keepLock(), 5000).unref();
  spool.sweep(Date.now() - 7 * DAY);
  do {
    const taken = spool.take();
    try {
      const config = await loadConfig(environment);
      const { errors } = await drainTaken(connect, config, taken);
      if (taken.length > 0 && errors.length === 0) {
        await setTimeout(SETTLE);
        await drainTaken(connect, config, taken);
      }
    } catch (error) {
      for (const host of new Set(taken.map(({ entry }) => entry?.host).filter(isHost))) {
        await updateHostState(home, host, { error: { time: Date.now(), message: messageOf(error) } });
      }
    }
    // Released before the last look, so that a hook either starts a process itself or is seen here.
    spool.unlock();
  } while (spool.hasNew && spool.lock());
  await syncAndSleep(connect, await loadConfig(environment));
}
