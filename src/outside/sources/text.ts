import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Source } from "./source.ts";

export class EmptyFile extends HaimaError {
  constructor() {
    super("NO_TEXT", say("The file is empty."), "Mine it again once it holds text.");
  }
}

/** Notes, Markdown, source code and any other text, kept as it is. */
export const text: Source = {
  name: "text",
  // An empty file may still hold a byte order mark.
  recognises: (file) => file.size <= 4 || file.headText() !== "",
  async *read(file) {
    // Logs gain runs of NUL when a writer crashes.
    const text = (await file.text()).replaceAll("\0", "");
    if (!text.trim()) throw new EmptyFile();
    yield { kind: "document", text };
  },
};
