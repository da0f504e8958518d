import * as z from "zod";
import { VERSION } from "../model/version.ts";
import { indexGap, rebuildIndex } from "../search/keywords/upkeep.ts";
import { tally } from "../store/tallies.ts";
import { plural } from "./fields.ts";
import { defineOperation } from "./operation.ts";

export const status = defineOperation({
  summary: "Count memories, and report health and backlog",
  access: "read",
  input: z.strictObject({}),
  output: z.object({
    memories: z.int().describe("Active, and visible to you"),
    projects: z.int(),
    agent: z.string(),
    project: z.string().nullable(),
    health: z.enum(["ok", "degraded"]),
    problems: z.array(z.string()),
    backlog: z.record(z.string(), z.int()).describe("Work that is waiting, by kind"),
    store: z.object({ engine: z.string(), location: z.string(), bytes: z.int() }),
    version: z.string(),
  }),
  tool: { description: "Counts, health and backlog.", fields: [] },
  commands: [{ path: "status" }],
  async run(_input, context) {
    const { db, caller } = context;
    const projects = await tally(db, caller, {}, "project", 100_000);
    const unindexed = await indexGap(db);
    const problems =
      unindexed > 0 ? [`The keyword index is off by ${plural(unindexed, "passage")}. Run \`haima reindex\`.`] : [];
    return {
      memories: projects.reduce((sum, { count }) => sum + count, 0),
      projects: projects.filter(({ name }) => name !== null).length,
      agent: caller.agent,
      project: caller.place.project ?? null,
      health: problems.length > 0 ? ("degraded" as const) : ("ok" as const),
      problems,
      backlog: { keywords: unindexed },
      store: { engine: db.engine, location: db.location, bytes: await db.bytes() },
      version: VERSION,
    };
  },
  render: ({ memories, projects, agent, project, health, problems, backlog, store }) =>
    [
      `${plural(memories, "memory", "memories")} in ${plural(projects, "project")}. Health: ${health}.`,
      `You are ${agent}, ${project ? `in ${project}` : "outside any project"}.`,
      `Store: ${store.location} (${store.engine}, ${(store.bytes / 2 ** 20).toFixed(1)} MB).`,
      ...Object.entries(backlog).flatMap(([kind, count]) => (count > 0 ? `Backlog of ${kind}: ${count}.` : [])),
      ...problems,
    ].join("\n"),
});

export const init = defineOperation({
  summary: "Create the data folder; any other command does so too",
  access: "write",
  input: z.strictObject({}),
  output: z.object({ home: z.string(), store: z.string() }),
  commands: [{ path: "init" }],
  run: async (_input, { config, db }) => ({ home: config.home, store: db.location }),
  render: ({ home }) =>
    `Ready in ${home}.\nNext: \`haima mine FOLDER\` reads your notes, and \`haima setup HOST\` connects an agent.`,
});

export const reindex = defineOperation({
  summary: "Rebuild the indexes from the stored text",
  access: "owner",
  input: z.strictObject({}),
  output: z.object({ passages: z.int() }),
  commands: [{ path: "reindex" }],
  run: async (_input, context) => ({ passages: await rebuildIndex(context, context.progress) }),
  render: ({ passages }) => `Indexed ${plural(passages, "passage")}.`,
});
