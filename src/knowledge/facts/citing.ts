import { listHeads } from "../../memory/memories/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Fact } from "./fact.ts";
import { listFacts } from "./sql.ts";
import { holdsAt } from "./validity.ts";

const CITING_LINE = /^- .* \((m[a-z\d]{15})\)$/;

/** A fact in a tide. It cites its memory, so that a purge strikes it. */
export function lineOf({ predicate, object, memory }: Fact): string {
  return `${predicate}: ${object} (${memory})`;
}

/** A tide's truth without the lines whose memory was forgotten or undone, or whose fact no longer holds. */
export async function stillTrue({ db, caller, now }: Context, truth: string): Promise<string> {
  const lines = truth.split("\n");
  const ids = lines.flatMap((line) => CITING_LINE.exec(line)?.[1] ?? []);
  if (ids.length === 0) return truth;
  const gone = new Set(
    (await listHeads(db, EVERYTHING, { ids, states: ["forgotten", "withdrawn"] })).map(({ id }) => id),
  );
  const facts = await listFacts(db, EVERYTHING, { memories: ids, withdrawn: true });
  const told = new Set((await listFacts(db, caller, { ids: facts.map(({ id }) => id) })).map(({ id }) => id));
  const holds = (line: string): boolean => {
    const stated = facts.filter((fact) => line === `- ${lineOf(fact)}`);
    return stated.length === 0 || stated.some((fact) => told.has(fact.id) && holdsAt(fact, now()));
  };
  return lines
    .filter((line) => !gone.has(CITING_LINE.exec(line)?.[1] ?? "") && holds(line))
    .join("\n")
    .trim();
}
