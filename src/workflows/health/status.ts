import * as z from "zod";
import { counted, say } from "../../base/locale/say.ts";
import { VERSION } from "../../base/package.ts";
import { plural } from "../../base/text/plural.ts";
import { vaultProblems } from "../../knowledge/vault/follow.ts";
import { rebuildIndex, unindexedPassages } from "../../memory/memories/reindex.ts";
import { tally } from "../../memory/memories/tallies.ts";
import { renamingWarning } from "../../memory/projects/former-names.ts";
import { embeddingHealth } from "../../memory/vectors/backlog.ts";
import { countBacklog, downloadProgress, embedNow } from "../../memory/vectors/embed.ts";
import { removeGraphFiles } from "../../memory/vectors/graph.ts";
import { countRefusals } from "../../memory/vectors/sql.ts";
import { CaptureHealth, captureHealth } from "../../outside/hosts/capture-state.ts";
import { providersOf } from "../../outside/providers/service.ts";
import { recallCounts, renderRecallCounts } from "../../recall/unasked/history.ts";
import { RecallCounts } from "../../recall/unasked/output.ts";
import { UsageOutput } from "../../recall/usage/output.ts";
import { renderUsage, usageOf } from "../../recall/usage/report.ts";
import { settingsState } from "../../store/runtime/follow-settings.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { scheduleProblems } from "../sleep/schedule.ts";
import { describeFolder, FolderState, folderStates, syncProblems } from "../sync/folder-states.ts";

export const status = defineOperation({
  summary: "Count memories, and report health and backlog",
  access: "read",
  input: z.strictObject({}),
  output: z.object({
    memories: z.int().describe("Active, and visible to you"),
    projects: z.int().describe("How many you can see"),
    agent: z.string().describe("The name that you act under"),
    project: z.string().nullable().describe("The current project"),
    health: z.enum(["ok", "degraded"]).describe("Degraded when there are problems"),
    problems: z.array(z.string()).describe("Each with its next step"),
    backlog: z.record(z.string(), z.int()).describe("Work that is waiting, by kind"),
    embeddings: z
      .object({
        model: z.string().describe("Its name"),
        loaded: z.boolean().describe("In this process's memory"),
        refused: z.int().describe("Passages that it would not embed"),
      })
      .nullable()
      .describe("Null when no model is set"),
    capture: z.array(CaptureHealth).describe("Each host's capture on this machine"),
    usage: UsageOutput.extend({ recall: RecallCounts.describe("What was handed over unasked") }).describe(
      "How the store is used",
    ),
    sync: z.array(FolderState).optional().describe("The sync folders and their replicas, for an owner"),
    store: z
      .object({
        engine: z.string().describe("SQLite or PostgreSQL"),
        location: z.string().describe("Its file or address"),
        bytes: z.int().describe("Its size"),
      })
      .describe("The database"),
    version: z.string().describe("Of haima"),
  }),
  tool: { description: "Counts, health and backlog.", fields: [] },
  commands: [{ path: "status" }],
  async run(_input, context) {
    const { db, caller } = context;
    const projects = await tally(db, caller, {}, "project", 100_000);
    const unindexed = await unindexedPassages(db);
    const embeddings = await embeddingHealth(context);
    // Hosts run on the store's own machine, whose state is not a token holder's to see.
    const capture = caller.projects ? [] : captureHealth(context.config, context.now());
    const sync = await folderStates(context);
    const renamed = await renamingWarning(context);
    const problems = [
      ...syncProblems(sync),
      ...(renamed ? [renamed] : []),
      ...(unindexed > 0
        ? [say`The keyword index is off by ${counted(unindexed, "passage")}. Run \`haima reindex\`.`]
        : []),
      ...(embeddings?.problems ?? []),
      ...vaultProblems(context),
      ...scheduleProblems(context.config),
      ...(db.isReadOnly
        ? [say("The disk is full or read-only, so nothing can be stored. Make room, then start haima again.")]
        : []),
      ...(settingsState(context).fault
        ? [say("The settings were changed and cannot be read, so the earlier ones are in use. Run `haima config`.")]
        : []),
      ...capture
        .filter(({ failing, stale }) => failing || stale)
        .map(
          ({ host, failing }) =>
            say`Capture from ${host} ${failing ? "is failing" : "has stalled"}. Run \`haima doctor\`.`,
        ),
    ];
    return {
      memories: projects.reduce((sum, { count }) => sum + count, 0),
      projects: projects.filter(({ name }) => name !== null).length,
      agent: caller.agent,
      project: caller.place.project ?? null,
      health: problems.length > 0 ? ("degraded" as const) : ("ok" as const),
      problems,
      backlog: { keywords: unindexed, embeddings: embeddings?.backlog ?? 0 },
      embeddings: embeddings
        ? {
            model: embeddings.model,
            loaded: providersOf(context).loaded().includes(embeddings.model),
            refused: embeddings.refused,
          }
        : null,
      capture,
      usage: { ...(await usageOf(context)), recall: await recallCounts(context) },
      ...(sync.length > 0 && { sync }),
      store: { engine: db.engine, location: db.location, bytes: await db.bytes() },
      version: VERSION,
    };
  },
  render: ({
    memories,
    projects,
    agent,
    project,
    health,
    problems,
    backlog,
    embeddings,
    capture,
    store,
    usage,
    sync = [],
  }) =>
    [
      say`${counted(memories, "memory", "memories")} in ${counted(projects, "project")}. Health: ${health}.`,
      project ? say`You are ${agent}, in ${project}.` : say`You are ${agent}, outside any project.`,
      say`Store: ${store.location} (${store.engine}, ${(store.bytes / 2 ** 20).toFixed(1)} MB).`,
      embeddings
        ? say`Search by meaning: ${embeddings.model}.`
        : say("Search by meaning is off; `haima embeddings enable` turns it on."),
      ...capture.map(({ host, last_success, last_error }) =>
        last_error
          ? say`${host}: last capture ${last_success ?? "never"}; last error: ${last_error}`
          : say`${host}: last capture ${last_success ?? "never"}.`,
      ),
      ...sync.map(describeFolder),
      ...Object.entries(backlog).flatMap(([kind, count]) => (count > 0 ? say`Backlog of ${kind}: ${count}.` : [])),
      ...renderUsage(usage),
      ...renderRecallCounts(usage.recall),
      ...problems,
    ].join("\n"),
});

export const init = defineOperation({
  summary: "Create the data folder; any other command does so too",
  access: "write",
  input: z.strictObject({}),
  output: z.object({
    home: z.string().describe("The data folder"),
    store: z.string().describe("The database's file or address"),
  }),
  commands: [{ path: "init" }],
  run: async (_input, { config, db }) => ({ home: config.home, store: db.location }),
  render: ({ home }) =>
    say`Ready in ${home}.\nNext: \`haima mine FOLDER\` reads your notes, and \`haima setup HOST\` connects an agent.`,
});

export const reindex = defineOperation({
  summary: "Rebuild the indexes from the stored text, and embed what has no vector from the model that is set",
  access: "owner",
  input: z.strictObject({ force: z.boolean().optional().describe("Embed everything again") }),
  output: z.object({
    passages: z.int().describe("How many were indexed"),
    embeddings: z
      .object({ model: z.string().describe("Its name"), refused: z.int().describe("Passages that it would not embed") })
      .nullable()
      .describe("What became of the vectors"),
  }),
  commands: [{ path: "reindex" }],
  async run({ force }, context) {
    const { config, db, progress } = context;
    const passages = await rebuildIndex(context, progress);
    const { embedder, reranker } = providersOf(context);
    await reranker?.prepare(downloadProgress({ progress }));
    if (!embedder) return { passages, embeddings: null };
    // With a backlog, this is a run that goes on from an earlier one, and keeps its index.
    if ((await countBacklog(context, embedder)) === 0) removeGraphFiles(config.home);
    await embedNow(context, embedder, { progress, replace: force ? "any" : "other", retryRefused: true });
    return { passages, embeddings: { model: embedder.model, refused: await countRefusals(db) } };
  },
  render: ({ passages, embeddings }) =>
    [
      `Indexed ${plural(passages, "passage")}${embeddings ? `, with vectors from ${embeddings.model}` : ""}.`,
      ...(embeddings?.refused ? [`The model refused ${embeddings.refused}; \`haima status\` says which.`] : []),
    ].join("\n"),
});
