import * as z from "zod";
import { asHaimaError, HaimaError } from "../../../base/errors.ts";
import { objectOf, stringOf } from "../../../outside/sources/json.ts";
import { placeOf, wingOf } from "../memories.ts";
import { argumentsFor, creditedTo, explain, translate } from "../translation.ts";
import { diary_write } from "./diary.ts";
import { add_drawer, delete_drawer, get_drawer } from "./drawers.ts";
import { check_duplicate } from "./search.ts";

const optional = z.string().optional();
const Ids = z.array(z.string()).min(1).max(500);
const SAMPLED = 5;

function failed(thrown: unknown): { error: string } {
  return { error: explain(asHaimaError(thrown)) };
}

/** One id's failure stands in its place, and the rest go on. */
async function each(
  ids: string[],
  run: (drawer_id: string) => Promise<object>,
): Promise<{ results: object[]; count: number; errors: number }> {
  const results: object[] = [];
  for (const drawer_id of ids) results.push({ drawer_id, ...(await run(drawer_id).catch(failed)) });
  return { results, count: results.length, errors: results.filter((result) => "error" in result).length };
}

export const get_drawers = translate({
  description: "Read several drawers in full.",
  input: { drawer_ids: Ids },
  run: ({ drawer_ids }, session) => each(drawer_ids, (drawer_id) => get_drawer.run({ drawer_id }, session)),
});

export const delete_drawers = translate({
  description: "Forget several drawers.",
  input: { drawer_ids: Ids },
  effect: "removes",
  async run({ drawer_ids }, session) {
    const done = await each(drawer_ids, (drawer_id) => delete_drawer.run({ drawer_id }, session));
    return { ...done, deleted: done.count - done.errors };
  },
});

export const delete_by_source = translate({
  description: "Forget all that came from a file. Only counts, unless dry_run is false.",
  input: { source_file: z.string().regex(/\S/), dry_run: z.boolean().default(true) },
  effect: "removes",
  async run({ source_file: source, dry_run }, { call }) {
    const { memories, total } = await call("list_memories", { source, budget: 1 });
    const asked = { success: true, dry_run, source_file: source };
    if (!dry_run) {
      const deleted = total > 0 ? (await call("forget", { source, yes: true })).forgotten : 0;
      return { ...asked, deleted, closets_deleted: 0 };
    }
    const places = new Map(
      memories.map((memory) => [`${memory.project}\n${memory.topic}`, { wing: wingOf(memory), room: memory.topic }]),
    );
    const hint = total > 0 ? "Nothing was deleted. Call again with dry_run false." : "Nothing came from this file.";
    return {
      ...asked,
      match_count: total,
      closet_match_count: 0,
      sample: [...places.values()].slice(0, SAMPLED),
      hint,
    };
  },
});

export const checkpoint = translate({
  description: "File several items of {wing, room, content}, leaving out duplicates, and write a diary entry.",
  input: {
    items: z.array(z.unknown()).max(500),
    diary: z.record(z.string(), z.unknown()).optional(),
    dedup_threshold: z.number().default(0.9),
    added_by: optional,
  },
  effect: "adds",
  async run({ items, diary, dedup_threshold: threshold, added_by = stringOf(diary?.agent_name) }, session) {
    const [added, duplicates, errors]: [object[], object[], object[]] = [[], [], []];
    for (const item of items) {
      try {
        const { wing, room, content } = objectOf(item);
        const drawer = argumentsFor(add_drawer.input, { wing, room, content, added_by });
        const { matches } = await check_duplicate.run({ content: drawer.content, threshold }, session);
        if (matches.length > 0) duplicates.push({ room, matches });
        else added.push(await add_drawer.run(drawer, session));
      } catch (thrown) {
        errors.push({ item, ...failed(thrown) });
      }
    }
    try {
      const entry = { agent_name: session.caller.agent, topic: "session-checkpoint", ...diary };
      return {
        added,
        duplicates,
        errors,
        diary: diary && (await diary_write.run(argumentsFor(diary_write.input, entry), session)),
      };
    } catch (thrown) {
      return { added, duplicates, errors: [...errors, { diary, ...failed(thrown) }] };
    }
  },
});

export const mine = translate({
  description: "Read a folder or a file into the palace. Formats are told by their shape, whatever the mode.",
  input: {
    source: z.string(),
    mode: z.enum(["projects", "convos", "extract"]).default("projects"),
    wing: optional,
    agent: optional,
    limit: z.int().default(0),
    dry_run: z.boolean().default(false),
    extract: z.enum(["exchange", "general"]).optional(),
    include_ignored: z.array(z.string()).default([]),
    include_subagents: z.boolean().optional(),
  },
  effect: "adds",
  async run({ source, mode, wing, agent, limit, dry_run, include_ignored, include_subagents }, session) {
    if (limit > 0)
      throw new HaimaError(
        "INVALID_INPUT",
        "limit: haima reads every file that has changed.",
        "Name a smaller folder.",
      );
    // A path that is named is read, whatever .gitignore says.
    const paths = [source, ...include_ignored.map((path) => `${source}/${path}`)];
    const { added, unchanged, files, errors } = await creditedTo(session, agent).call("ingest", {
      paths,
      ...placeOf(wing),
      dry_run,
    });
    const output = [
      `Files processed: ${files.read}`,
      `Drawers filed: ${added}`,
      `Drawers already there: ${unchanged}`,
      ...errors.map(({ path, message }) => `${path}: ${message}`),
      ...(include_subagents ? ["haima keeps what a sub-agent reported, and not its own transcript."] : []),
    ];
    return { success: true, mode, dry_run, output: output.join("\n") };
  },
});
