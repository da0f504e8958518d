import type { Finding } from "../../store/records/notice.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Fact } from "./fact.ts";
import { listFacts } from "./sql.ts";
import { statementOf } from "./validity.ts";

const LONGEST_CHAIN = 1_000;

export async function findingOfFact({ db, caller, config }: Context, id: string): Promise<Finding> {
  const read = async (which: string, viewer: Viewer): Promise<Fact | undefined> =>
    (await listFacts(db, viewer, { ids: [which], withdrawn: true }))[0];
  const fact = await read(id, caller);
  if (!fact) return { notice: { id, kind: "fact", change: (await read(id, EVERYTHING)) ? "forgotten" : "purged" } };
  const was = statementOf(fact, config.time_zone);
  if (fact.state === "withdrawn") return { notice: { id, kind: "fact", change: "retracted", was } };
  if (fact.validTo === null) return {};
  let current = fact.supersededBy ? await read(fact.supersededBy, caller) : undefined;
  for (let step = 0; current?.supersededBy && step < LONGEST_CHAIN; step++)
    current = await read(current.supersededBy, caller);
  if (current?.state !== "active") return { notice: { id, kind: "fact", change: "invalidated", was } };
  const now = statementOf(current, config.time_zone);
  return { successor: current.id, notice: { id, kind: "fact", change: "superseded", was, now, now_id: current.id } };
}

/** A fact goes from view when its source is forgotten or corrected. Other changes to the source leave it as it was. */
export async function findingOfSource(context: Context, id: string): Promise<Finding> {
  const finding = await findingOfFact(context, id);
  return finding.notice?.was ? {} : finding;
}
