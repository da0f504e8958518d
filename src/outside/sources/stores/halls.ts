import type { Category } from "../../../base/text/classify.ts";

const HALLS = new Map<string, Category>([
  ["facts", "fact"],
  ["events", "event"],
  ["decisions", "decision"],
  ["preferences", "preference"],
  ["problems", "problem"],
  ["discoveries", "discovery"],
]);

/** The category that a hall of mem or MemPalace stands for. Other halls leave it to be detected. */
export function categoryOf(hall: unknown): Category | undefined {
  return HALLS.get(String(hall).replace(/^hall_/, ""));
}
