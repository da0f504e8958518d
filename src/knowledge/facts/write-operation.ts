import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { projectToRead, projectToWrite } from "../../memory/projects/names.ts";
import { backupsElsewhere } from "../../store/records/copies.ts";
import { purgeRecords } from "../../store/records/purge.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation, type View } from "../../store/runtime/operation.ts";
import { required } from "../../store/runtime/required.ts";
import { parseWhen } from "../../store/runtime/when.ts";
import { LinkOutput, link } from "../links/operations.ts";
import { aliasesOf } from "./aliases.ts";
import {
  addFact,
  findFacts,
  invalidateFacts,
  MOST_CONFLICTS,
  type Recorded,
  requireFacts,
  retractFacts,
} from "./conflicts.ts";
import { firstMoment, lastMoment } from "./dates.ts";
import type { Claim, Fact } from "./fact.ts";
import { mergeEntities, unmergeEntity } from "./merges.ts";
import { FactOutput, factOutput, renderFact } from "./output.ts";
import { listFacts } from "./sql.ts";

const ACTIONS = ["add", "invalidate", "retract", "merge", "unmerge", "link", "unlink"] as const;

const Input = z.strictObject({
  action: z.enum(ACTIONS).default("add"),
  subject: Label.optional().describe("Who or what"),
  predicate: Label.max(200).optional().describe("Such as owner"),
  object: Label.optional().describe("Its value"),
  id: Label.optional().describe("A fact's id, in place of its three parts"),
  from: Label.optional().describe("First day"),
  to: Label.optional().describe("Last day"),
  ended: Label.optional().describe("The last day on which it held; default now"),
  replace: z.boolean().optional().describe("End other values"),
  confidence: z.number().min(0).max(1).optional().describe("0 to 1"),
  importance: z.number().min(0).max(1).optional().describe("0 to 1; the highest enter wake-up"),
  source: Label.optional().describe("Memory id or text"),
  memory: Label.optional().describe("The memory that it was learnt from, when `source` says something else"),
  project: Label.optional().describe("Default: the source's, or the current one"),
  global: z.boolean().optional().describe("For every project"),
  private: z.boolean().optional().describe("Only you see it"),
  purge: z.boolean().optional().describe("Erase it for good"),
});
type Input = z.output<typeof Input>;

const Output = z.object({
  action: z.enum(ACTIONS).describe("What was done"),
  id: z.string().describe("Of the fact, merge or link"),
  changed: z.boolean().describe("False when the store said so already"),
  facts: z.array(FactOutput).describe("The fact that was added, or those that were ended or retracted"),
  conflicts: z
    .array(
      FactOutput.extend({
        outcome: z
          .enum(["ended", "later", "unresolved"])
          .describe("Whether that one was ended, began later, or still stands beside it"),
      }),
    )
    .describe("The facts that it disagrees with"),
  more_conflicts: z.literal(true).optional().describe("Only the newest conflicts are listed"),
  link: LinkOutput.optional().describe("The link that was made"),
  backups: z.array(z.string()).optional().describe("After a purge: backups that may still hold it"),
  batch: z.string().describe("For `undo`"),
});
type Output = z.output<typeof Output>;

function claimOf(input: Input): Claim {
  return {
    subject: required(input, "subject"),
    predicate: required(input, "predicate"),
    object: required(input, "object"),
  };
}

async function add(context: Context, input: Input): Promise<Recorded> {
  const validFrom = input.from === undefined ? null : firstMoment(context, "from", input.from, input.replace);
  const last = input.to ?? input.ended;
  const validTo = last === undefined ? undefined : lastMoment(context, last);
  if (validFrom !== null && last !== undefined && parseWhen(context, "to", last).to <= validFrom)
    throw new HaimaError("INVALID_INPUT", say`to: "${last}" is before "${input.from}".`, "Swap them.");
  const ids = [input.memory ?? input.source ?? []].flat();
  const [memory] = await listHeads(context.db, context.caller, { ids, states: ANY_STATE });
  if (memory?.state === "forgotten" || memory?.state === "withdrawn")
    throw new HaimaError("CONFLICT", say`source: ${memory.id} is ${memory.state}.`, "Recover it, or cite another.");
  const project = await projectToWrite(context, input.global ? null : (input.project ?? memory?.project));
  const { confidence, importance, replace } = input;
  const source = input.source ?? input.memory;
  const details = { validFrom, validTo, confidence, importance, source, project, private: input.private };
  return addFact(context, { ...claimOf(input), ...details, memory: memory?.id }, { replace });
}

/** Ending something "today" ends it now, so that it is no longer current. */
function endOf(context: Context, text: string | undefined): number {
  const now = context.batch.time;
  if (text === undefined) return now;
  const { from, to } = parseWhen(context, "ended", text);
  if (to - from === 1) return from;
  return from <= now && now < to ? now : to;
}

async function run(input: Input, context: Context): Promise<Output> {
  const { action } = input;
  const blank = { action, changed: true, facts: [], conflicts: [], batch: context.batch.id };
  const aliases = await aliasesOf(context);
  const about = (facts: Fact[], changed = true): Output => ({
    ...blank,
    id: facts[0]!.id,
    changed,
    facts: facts.map((fact) => factOutput(context, aliases, fact)),
  });
  if (action === "add") {
    const { fact, added, conflicts } = await add(context, input);
    const reported = conflicts
      .slice(-MOST_CONFLICTS)
      .map(({ fact: rival, outcome }) => ({ ...factOutput(context, aliases, rival), outcome }));
    return {
      ...about([fact], added),
      conflicts: reported,
      ...(conflicts.length > MOST_CONFLICTS && { more_conflicts: true as const }),
    };
  }
  if (action === "unmerge") return { ...blank, id: (await unmergeEntity(context, required(input, "subject")))[0]!.id };
  if (action === "merge")
    return { ...blank, id: (await mergeEntities(context, required(input, "subject"), required(input, "object"))).id };
  if (action === "link" || action === "unlink") {
    const ends = { from: required(input, "subject"), to: input.object, label: input.predicate };
    const done = await link.run({ ...ends, remove: action === "unlink" }, context);
    return { ...blank, id: done.link.id, link: done.link };
  }
  const which = input.id ?? (input.predicate || input.object ? claimOf(input) : required(input, "subject"));
  const project = await projectToRead(context, input.project);
  if (action === "invalidate") {
    const ended = await invalidateFacts(context, which, endOf(context, input.ended ?? input.to), project);
    return ended.length > 0 ? about(ended) : about(await findFacts(context, context.db, which, project), false);
  }
  if (!input.purge) return about(await retractFacts(context, which, project));
  const byId =
    typeof which === "string" ? await listFacts(context.db, context.caller, { ids: [which], withdrawn: true }) : [];
  const doomed = byId.length > 0 ? byId : await requireFacts(context, context.db, which, project);
  const { backups } = await purgeRecords(
    context,
    doomed.map(({ id }) => id),
  );
  return { ...blank, id: doomed[0]!.id, backups: [...backups, ...backupsElsewhere(context.config.home)] };
}

const OUTCOMES = {
  ended: "This now ends where the new fact starts:",
  later: "The new fact ends where this later one starts:",
  unresolved: "This also holds. Invalidate the wrong one, or add again with replace:",
};

function render(output: Output, view: View, given: () => Input): string {
  const input = given();
  const { action, changed, facts, conflicts, backups } = output;
  if (output.link)
    return link.render({ link: output.link, removed: action === "unlink", batch: output.batch }, view, given as never);
  if (action === "merge") return oneLine(`${input.subject} is now another name of ${input.object}.`);
  if (action === "unmerge") return oneLine(`${input.subject} is its own entity again.`);
  if (backups) return ["Purged.", ...backups.map((path) => `This backup may still hold it: ${path}`)].join("\n");
  const [done, already] = action === "add" ? ["Added:", "Already known:"] : ["Ended:", "Had already ended:"];
  return [
    action === "retract" ? "Retracted:" : changed ? done : already,
    ...facts.map((fact) => renderFact(fact, view)),
    ...conflicts.map((conflict) => `Conflict. ${OUTCOMES[conflict.outcome]}\n${renderFact(conflict, view)}`),
    ...(output.more_conflicts ? ["There are more conflicts. Ask for the subject's facts to see them."] : []),
  ].join("\n");
}

const CLAIM = ["subject", "predicate", "object"] as const;

export const recordFact = defineOperation({
  summary: "Record a fact, and report any that it conflicts with",
  access: "write",
  accessFor: ({ purge }) => (purge ? "owner" : "write"),
  input: Input,
  output: Output,
  tool: {
    description: "Record or end a fact; reports conflicts. merge: subject is object. link: two ids or project/topic.",
    fields: ["action", "subject", "predicate", "object", "from", "to", "replace", "source"],
  },
  commands: [
    {
      path: "kg add",
      args: [...CLAIM],
      flags: ["from", "to", "replace", "confidence", "importance", "source", "project", "global", "private"],
      example: "Kiln owner Payments --from 2026-04-01",
    },
    {
      path: "kg invalidate",
      summary: "End a fact, given by its id or its three parts; its history stays",
      args: [...CLAIM],
      flags: ["ended", "project"],
      fixed: { action: "invalidate" },
      example: "Kiln owner Payments --ended today",
    },
    {
      path: "kg retract",
      summary: "Take back a fact that was never true",
      args: [...CLAIM],
      flags: ["project", "purge"],
      fixed: { action: "retract" },
      example: "Kiln owner Payments",
    },
    {
      path: "kg merge",
      summary: "Make the first name another name of the second",
      args: ["subject", "object"],
      flags: [],
      fixed: { action: "merge" },
      example: "k8s Kubernetes",
    },
    {
      path: "kg unmerge",
      summary: "Take back a merge",
      args: ["subject"],
      flags: [],
      fixed: { action: "unmerge" },
      example: "k8s",
    },
  ],
  run,
  render,
  shown: ({ facts, conflicts }) => [...facts, ...conflicts].map(({ id }) => id),
});
