import { Skips } from "../conversation.ts";
import { lineBatches } from "../lines.ts";
import type { ReadOptions, SourceFile } from "../source.ts";
import type { PhoneMessage } from "./phone-chat.ts";
import { plainDate } from "./stamps.ts";

/** A line with a stamp and a name, whose message stands below it. Its groups are `date`, `clock` and `name`. */
export function headedBy(pattern: RegExp, line: string): PhoneMessage | undefined {
  const { date, clock, name = "" } = (line.length < 300 && pattern.exec(line)?.groups) || {};
  return date && clock ? { date: plainDate(date), clock, speaker: name.trim(), text: "" } : undefined;
}

/** The messages of a text in which a blank line comes before each heading, so that a pasted stamp starts none. */
export function blocksIn(lines: Iterable<string>, pattern: RegExp, blocks: PhoneMessage[] = []): PhoneMessage[] {
  for (const line of lines) {
    const last = blocks.at(-1);
    const block = !last || last.text === "" || last.text.endsWith("\n") ? headedBy(pattern, line) : undefined;
    if (block) blocks.push(block);
    else if (last) last.text += `\n${line.trim() ? line : ""}`;
  }
  return blocks;
}

export async function readBlocks(
  file: SourceFile,
  options: ReadOptions,
  pattern: RegExp,
): Promise<{ blocks: PhoneMessage[]; skips: Skips }> {
  const blocks: PhoneMessage[] = [];
  for await (const batch of lineBatches(file, options)) blocksIn(batch, pattern, blocks);
  return { blocks, skips: new Skips() };
}
