import type { Context } from "../../store/runtime/context.ts";
import { noteTold } from "../unasked/told.ts";
import type { Line } from "./text.ts";

const OUR_OWN: Line["layer"][] = ["frame", "title", "pointers", "warning"];

/** So that recall does not say it again, and the user can see what was said. */
export function recordWakeUp(
  context: Context,
  wish: { conversation?: string; compacted?: boolean },
  lines: Line[],
): void {
  if (wish.conversation === undefined || context.caller.isOnlooker || !context.config.recall.enabled) return;
  if (wish.compacted) noteTold(context, wish, "compaction", []);
  const told = lines
    .filter(({ layer }) => !OUR_OWN.includes(layer))
    .map(({ layer, text, source }) => ({
      id: layer === "identity" ? null : source,
      kind: layer,
      text: text.replace(/^> | \[[^[\]]*\]$/g, ""),
      why: `wake-up, ${layer.replace("_", " ")}`,
    }));
  noteTold(context, wish, "start", told);
}
