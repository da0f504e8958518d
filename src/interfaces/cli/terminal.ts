import type { ProgressListener } from "../../base/progress.ts";
import { inert, oneLine } from "../../base/text/inert.ts";
import type { View } from "../../store/runtime/operation.ts";
import type { Environment } from "../../store/settings/settings.ts";

/** Noncharacters mark a match until the text has been made inert; only then do they become escape codes. */
const [MARK, UNMARK] = ["\ufdd0", "\ufdd1"];
const REDRAW_MS = 100;
const LOG_EVERY_MS = 5_000;

/** Undefined where no colour is shown, which spares finding the matches. */
export function emphasisFor({ NO_COLOR, FORCE_COLOR, TERM }: Environment): View["emphasise"] {
  const hasColour = FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY && !NO_COLOR && TERM !== "dumb";
  return hasColour ? (text) => MARK + text + UNMARK : undefined;
}

export function paint(text: string, { emphasise }: View): string {
  return text.replaceAll(MARK, emphasise ? "\x1b[1;33m" : "").replaceAll(UNMARK, emphasise ? "\x1b[0m" : "");
}

/** On stderr: one line redrawn in a terminal, and a line every few seconds in a log. */
export function progressLine(): { show: ProgressListener; clear(): void } {
  let shownAt = Date.now();
  let isDrawn = false;
  return {
    show({ unit, done, total, detail }) {
      const { stderr } = process;
      if (Date.now() - shownAt < (stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS)) return;
      shownAt = Date.now();
      const filled = total ? Math.round((20 * Math.min(done, total)) / total) : undefined;
      const bar = stderr.isTTY && filled !== undefined ? `[${"#".repeat(filled).padEnd(20, "-")}] ` : "";
      const line = inert(oneLine(`${bar}${done}${total ? `/${total}` : ""} ${unit}${detail ? `, ${detail}` : ""}`));
      isDrawn = stderr.isTTY;
      stderr.write(isDrawn ? `\r\x1b[K${line.slice(0, (stderr.columns || 80) - 1)}` : `${line}\n`);
    },
    clear() {
      if (isDrawn) process.stderr.write("\r\x1b[K");
    },
  };
}
