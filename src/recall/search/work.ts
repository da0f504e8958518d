import { countTokens } from "../../base/text/tokens.ts";
import { checkoutOf } from "../../knowledge/library/checkout.ts";
import { overtakenIn } from "../../knowledge/library/overtaken.ts";
import { takenBack } from "../../knowledge/library/taken-back.ts";
import { type FilterInput, filterOf } from "../../memory/memories/fields.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { RecapOutput } from "../recap/output.ts";
import { askedForRecap } from "../recap/question.ts";
import { renderRecap } from "../recap/text.ts";
import { countUsage } from "../usage/count.ts";
import type { Output, Result } from "./output.ts";
import { revertsAfter } from "./reverted.ts";

const WITHOUT_A_PERIOD = 3;

type Asked = FilterInput & { query: string; limit: number; budget: number };

/** A question about what was done shares no words with its answer, so it gets recaps: as many as the budget holds. */
async function recapsBeside(
  context: Context,
  input: Asked,
): Promise<{ recaps: RecapOutput[]; tokens: number; more: number }> {
  const { query, limit, budget } = input;
  const { time_zone: timeZone } = context.config;
  const asked = askedForRecap(query, context.now(), timeZone);
  const kept = { recaps: [] as RecapOutput[], tokens: 0, more: 0 };
  if (!asked) return kept;
  const { listRecaps, nearby } = await import("../recap/recaps.ts");
  const { period } = asked;
  const filter = await filterOf(context, input);
  const scope = {
    ...filter,
    since: filter.since ?? period?.from,
    until: filter.until ?? period?.to,
  };
  const found = period
    ? await listRecaps(context, scope, limit + 1)
    : await listRecaps(context, await nearby(context, scope), Math.min(limit, WITHOUT_A_PERIOD));
  for (const recap of found.slice(0, limit)) {
    const cost = countTokens(renderRecap(recap, { timeZone, isShell: false }));
    if (kept.tokens + cost > budget) break;
    kept.recaps.push(recap);
    kept.tokens += cost;
  }
  return { ...kept, more: found.length - kept.recaps.length };
}

async function markOtherBranches({ db, caller }: Context, results: Result[]): Promise<void> {
  const { project, branch: here } = caller.place;
  const near = results.filter((result) => result.project === project);
  if (!here || near.length === 0) return;
  const heads = await listHeads(db, caller, { ids: near.map(({ id }) => id) });
  for (const result of near) {
    const branch = heads.find(({ id }) => id === result.id)?.context?.branch;
    if (typeof branch === "string" && branch !== here) result.other_branch = branch;
  }
}

/** People's chats with each other hold no work, and are not read for it. */
async function markTakenBack(context: Context, results: Result[]): Promise<void> {
  const work = results.filter(({ kind, speaker }) => kind === "step" || speaker === "user" || speaker === "assistant");
  const reverts = await revertsAfter(
    context,
    work.map((result) => ({ ...result, time: Date.parse(result.time) })),
  );
  for (const result of work) if (reverts.has(result.id)) result.taken_back = reverts.get(result.id);
}

/** A mined document is its own file's words, and is renewed or pruned with it. */
async function markOutdated(context: Context, results: Result[]): Promise<void> {
  const said = results.filter(({ kind }) => kind !== "document");
  const taken = await takenBack(
    context.db,
    said.map(({ id }) => id),
  );
  const { project } = context.caller.place;
  const repository = said.some((result) => result.project === project) && checkoutOf(context, project);
  for (const result of said) {
    if (taken.has(result.id)) result.reversed = [...new Set(taken.get(result.id))];
    const overtaken =
      repository && result.project === project ? await overtakenIn(context, repository, result.text) : [];
    if (overtaken.length > 0) result.overtaken = overtaken;
  }
}

/** A search that also knows the work: it adds recaps, marks hits from other branches, and is counted. */
export function knowingWork<Input extends Asked>(
  search: (input: Input, context: Context) => Promise<Output>,
): (input: Input, context: Context) => Promise<Output> {
  return async (input, context) => {
    const { recaps, tokens, more } = await recapsBeside(context, input);
    const output = await search({ ...input, budget: Math.max(1, input.budget - tokens) }, context);
    if (recaps.length > 0) {
      if (output.weak) Object.assign(output, { results: [], more: 0, weak: false, unmatched: undefined });
      Object.assign(output, { recaps, more: output.more + more });
    }
    await markOtherBranches(context, output.results);
    await markTakenBack(context, output.results);
    await markOutdated(context, output.results);
    const isMissed = output.weak ?? output.results.length + recaps.length === 0;
    const project = input.project && (await projectToRead(context, input.project));
    await countUsage(context, { kind: "search", missed: isMissed ? input.query : undefined, project });
    return output;
  };
}
