import * as z from "zod";
import { DIRECTIONS } from "../../knowledge/facts/fact.ts";
import type { Session } from "../client/tool.ts";

export const Direction = z.enum(DIRECTIONS);

interface Triple {
  subject: string;
  predicate: string;
  object: string;
}

export interface Fact extends Triple {
  direction: "outgoing" | "incoming";
  valid_from: string | null;
  valid_to: string | null;
  confidence: number;
  source: string | null;
  current: boolean;
}

interface Question {
  entity?: string;
  as_of?: string;
  direction?: z.output<typeof Direction>;
  /** Without a date: also the facts that have ended. */
  ended?: boolean;
}

/** The most that one call of `facts` gives. */
const MOST_FACTS = 10_000;

export function arrows({ subject, predicate, object }: Triple): string {
  return `${subject} → ${predicate} → ${object}`;
}

export async function queryFacts({ call }: Session, { ended, ...question }: Question): Promise<Fact[]> {
  const view = ended && !question.as_of ? "timeline" : undefined;
  const { facts } = await call("facts", { ...question, view, limit: MOST_FACTS });
  return facts.map(({ direction, subject, predicate, object, valid_from, valid_to, confidence, source, current }) => ({
    direction,
    subject,
    predicate,
    object,
    valid_from,
    valid_to,
    confidence,
    source,
    current,
  }));
}

/** These systems have one graph for all wings. Resolves to the fact's id. */
export async function addFact(
  session: Session,
  fact: Triple & { from?: string; to?: string; source?: string },
): Promise<string> {
  return (await session.call("record_fact", { ...fact, global: !session.caller.projects })).id;
}
