import { extname } from "node:path";
import * as z from "zod";
import { fold } from "../../../base/text/fold.ts";
import { allMemories, type Memory, totals } from "../memories.ts";
import { actingAs, translate } from "../translation.ts";
import { directoryOf, listAt } from "./recall.ts";

export const search_by_context = translate({
  description: "Find your memories by their context, newest first. Filter keys are dotted paths.",
  input: {
    agent_id: z.string(),
    context_filters: z.record(z.string(), z.unknown()).default({}),
    text_query: z.string().optional(),
    limit: z.int().min(1).max(100).default(10),
  },
  async run({ agent_id, context_filters, text_query = "", limit }, session) {
    const own = actingAs(session, agent_id);
    const found: Memory[] = [];
    for await (const memory of allMemories(own, { agent: own.caller.agent, context: context_filters })) {
      if (fold(memory.text).includes(fold(text_query))) found.push(memory);
      if (found.length === limit) break;
    }
    return found.map(({ id, time, text, importance, tags, context }) => ({
      id,
      timestamp: time,
      content: text,
      metadata: { importance, tags },
      context_summary: {
        cwd: directoryOf(context) ?? null,
        languages: listAt(context, "inferred.detected_languages"),
        frameworks: listAt(context, "inferred.detected_frameworks"),
        files: listAt(context, "related_files").length,
      },
    }));
  },
});

export const get_context_summary = translate({
  description: "Count the directories, languages and frameworks that your memories were made in.",
  input: { agent_id: z.string() },
  async run({ agent_id }, session) {
    const own = actingAs(session, agent_id);
    const memories: Memory[] = [];
    for await (const memory of allMemories(own, { agent: own.caller.agent, budget: 1 })) memories.push(memory);
    const values = (path: string): string[] => memories.flatMap(({ context }) => listAt(context, path));
    return {
      total_memories: memories.length,
      contexts: {
        working_directories: totals(
          memories.flatMap(({ context }) => directoryOf(context) ?? []),
          String,
        ),
        languages: totals(values("inferred.detected_languages"), String),
        frameworks: totals(values("inferred.detected_frameworks"), String),
        concepts: totals(values("inferred.detected_concepts"), String),
        file_types: totals(values("related_files").filter(extname), extname),
      },
      time_range: { earliest: memories.at(-1)?.time ?? null, latest: memories[0]?.time ?? null },
    };
  },
});
