import { HaimaError } from "../base/errors.ts";
import { historySources } from "../hosts/readers.ts";
import { archiveOf } from "../sources/archive.ts";
import { chatSources } from "../sources/chats/index.ts";
import { looksLikeChat } from "../sources/chats/lookalike.ts";
import { withoutInjected } from "../sources/conversation.ts";
import { documentSources } from "../sources/documents/index.ts";
import { mail } from "../sources/mail.ts";
import type { SourceRecord } from "../sources/records.ts";
import type { ReadOptions, Source, SourceFile } from "../sources/source.ts";
import { subtitles } from "../sources/subtitles.ts";
import { EmptyFile, text } from "../sources/text.ts";

const ARCHIVES = archiveOf(readRecords);

/** Most specific first: a ChatGPT export is also JSON, and JSON is also text. */
const SOURCES: Source[] = [mail, subtitles, ...chatSources, ...documentSources, text];

/** A file that is only white space is empty, whatever format its name promises. */
const LONGEST_BLANK = 64;

/** Reads a file with the first source that recognises its shape. */
export async function* readRecords(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
  if (file.size <= LONGEST_BLANK && /^[\s\uFEFF]*$/.test(file.head.toString())) throw new EmptyFile();
  const source = [ARCHIVES, ...(await historySources()), ...SOURCES].find((candidate) => candidate.recognises(file));
  if (!source) {
    throw new HaimaError("UNKNOWN_FORMAT", "Not a format that haima reads.", "Convert it to text or Markdown.");
  }
  for await (const record of source.read(file, options)) {
    if (record.kind === "conversation") {
      for (const message of record.messages) message.text = withoutInjected(message.text);
      record.messages = record.messages.filter((message) => message.text !== "");
    }
    yield record;
  }
  if ((source === text || documentSources.includes(source)) && looksLikeChat(file)) {
    const message =
      "It looks like a chat, but in a layout that haima does not know, so it was stored as one document without speakers or times.";
    yield { kind: "warning", message };
  }
}
