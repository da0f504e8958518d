import type { Source } from "./source.ts";

/** Notes, Markdown, source code and any other text, kept as it is. */
export const text: Source = {
  name: "text",
  recognises: (file) => !file.headText().includes("\0"),
  async *read(file) {
    yield { kind: "document", text: await file.text() };
  },
};
