import { rounded } from "../../../base/text/rounding.ts";
import { isObject } from "../../../outside/sources/json.ts";
import type { Session } from "../../client/tool.ts";
import { findMatches, type Memory } from "../memories.ts";

const DAY_MS = 86_400_000;
const RECENCY_WEIGHT = 0.3;
const RECENCY_DAYS = 30;
/** Recency and strength may lift a weaker match, so more are weighed than are given. */
const CANDIDATES_A_HIT = 3;
const GROWTH_A_USE = 1.1;

export interface Recalled {
  id: string;
  timestamp: string;
  content: string;
  importance: number;
  tags: string[];
  context: Record<string, unknown>;
  score: number;
}

export function recalled({ id, time, text, importance, tags, context }: Memory, score: number = 0): Recalled {
  return { id, timestamp: time, content: text, importance, tags, context: context ?? {}, score };
}

export function strengthOf({ importance, uses }: Pick<Memory, "importance" | "uses">): number {
  return importance && Math.min(1, importance * GROWTH_A_USE ** uses);
}

/** An agent's own memories, by MemoryMCP's score: (similarity × (1 − w) + recency × w) × strength. */
export async function recall(
  session: Session,
  query: string,
  limit: number,
  recencyBias: boolean,
): Promise<Recalled[]> {
  const weight = recencyBias ? RECENCY_WEIGHT : 0;
  const matches = await findMatches(session, { query, agent: session.caller.agent, limit: limit * CANDIDATES_A_HIT });
  return matches
    .map(({ memory, text, relevance }) => {
      const days = Math.max(0, Math.floor((Date.now() - Date.parse(memory.time)) / DAY_MS));
      const score = (relevance * (1 - weight) + Math.exp(-days / RECENCY_DAYS) * weight) * strengthOf(memory);
      return recalled({ ...memory, text }, rounded(score));
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
}

export function valueAt(context: unknown, path: string): unknown {
  return path.split(".").reduce((branch, key) => (isObject(branch) ? branch[key] : undefined), context);
}

export function listAt(context: unknown, path: string): string[] {
  return [valueAt(context, path) ?? []].flat().map(String);
}

export function directoryOf(context: unknown): unknown {
  return valueAt(context, "system.cwd") ?? valueAt(context, "cwd") ?? valueAt(context, "directory");
}
