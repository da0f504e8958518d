import * as z from "zod";
import { derivedId } from "../../base/ids.ts";
import { dayOf, LOCAL_ZONE } from "../../base/text/time.ts";
import { followVaults } from "../../knowledge/vault/follow.ts";
import { countArrivals } from "../../memory/memories/timeline.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { CaptureHealth, captureHealth } from "../../outside/hosts/capture-state.ts";
import { hostState } from "../../outside/hosts/host-state.ts";
import { HOSTS } from "../../outside/hosts/names.ts";
import { lastChange } from "../../store/records/log.ts";
import { ACCESS_LEVELS } from "../../store/runtime/caller.ts";
import { isPaused } from "../../store/runtime/capture-rules.ts";
import type { Context, Runtime } from "../../store/runtime/context.ts";
import { isLeased, listJobs } from "../../store/runtime/leases.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { Config } from "../../store/settings/settings.ts";

const DAY_MS = 86_400_000;

const Host = z.object({ host: z.string(), agents: z.array(z.string()), capture: CaptureHealth.nullable() });

export const whoami = defineOperation({
  summary: "Tell a client which agent it is, and what it may do",
  access: "read",
  input: z.strictObject({}),
  output: z.object({
    agent: z.string().describe("The name that you act under"),
    access: z.enum(ACCESS_LEVELS).describe("What you may do"),
    projects: z.array(z.string()).nullable().describe("The projects that you reach; null for all"),
    time_zone: z.string().optional().describe("The IANA zone in which the store reads dates"),
  }),
  run: async (_input, { caller: { agent, access, projects = null }, config: { time_zone } }) => ({
    agent,
    access,
    projects,
    time_zone: time_zone === LOCAL_ZONE ? Intl.DateTimeFormat().resolvedOptions().timeZone : time_zone,
  }),
  render: ({ agent, access }) => `${agent}, with ${access} access.`,
});

async function growth({ db, caller, config, now }: Context, days: number): Promise<{ day: string; added: number }[]> {
  const today = Date.parse(dayOf(now(), config.time_zone));
  const added = new Map(Array.from({ length: days }, (_, at) => [dayOf(today - (days - 1 - at) * DAY_MS, "UTC"), 0]));
  for (const { time, count } of await countArrivals(db, caller, today - days * DAY_MS)) {
    const day = dayOf(time, config.time_zone);
    if (added.has(day)) added.set(day, added.get(day)! + count);
  }
  return [...added].map(([day, count]) => ({ day, added: count }));
}

function connectedHosts(config: Config, now: number): z.output<typeof Host>[] {
  const health = captureHealth(config, now);
  return HOSTS.flatMap((host) => {
    const agents = [...new Set(hostState(config.home, host).installations?.map(({ agent }) => agent))];
    const capture = health.find((entry) => entry.host === host) ?? null;
    return agents.length > 0 || capture ? { host, agents, capture } : [];
  });
}

export const overview = defineOperation({
  summary: "The store's growth and, for an owner, its hosts, jobs and isolated projects",
  internal: true,
  access: "read",
  input: z.strictObject({ days: z.int().min(1).max(366).default(30).describe("Days of growth") }),
  output: z.object({
    growth: z.array(z.object({ day: z.string(), added: z.int() })),
    hosts: z.array(Host).describe("Those on the store's machine"),
    jobs: z.array(z.object({ name: z.string(), last_run: z.string().nullable(), error: z.string().nullable() })),
    isolated: z.array(z.string()),
    paused: z.boolean().describe("Capture is paused"),
  }),
  async run({ days }, context) {
    const { db, caller, config, now } = context;
    const open = { growth: await growth(context, days), hosts: [], jobs: [], isolated: [], paused: false };
    if (caller.access !== "owner") return open;
    return {
      ...open,
      hosts: connectedHosts(config, now()),
      paused: isPaused(config, now()),
      jobs: (await listJobs(db)).map(({ name, lastRun, lastError }) => ({
        name,
        last_run: lastRun === null ? null : isoTime(lastRun),
        error: lastError,
      })),
      isolated: (await listProjects(db)).flatMap(({ name, isolated, mergedInto }) =>
        isolated && !mergedInto ? name : [],
      ),
    };
  },
  render: ({ growth }) => growth.map(({ day, added }) => `${day}: ${added}`).join("\n"),
});

/** Differs whenever something that the panel shows may have changed. It is cheap, and says nothing of what. */
export async function pulseOf(runtime: Runtime): Promise<string> {
  const { config, db, now } = runtime;
  await followVaults(runtime);
  const jobs = (await listJobs(db)).map((job) => [job.lastRun, job.lastError, isLeased(job, now())]);
  const hosts = HOSTS.map((host) => hostState(config.home, host));
  const surroundings = JSON.stringify([jobs, hosts, config.loaded.stamp, isPaused(config, now())]);
  return derivedId("v", await lastChange(db), surroundings);
}
