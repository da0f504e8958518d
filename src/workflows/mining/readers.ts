import { HaimaError } from "../../base/errors.ts";
import { storable } from "../../base/text/clean.ts";
import { redact } from "../../base/text/secrets.ts";
import { messageDigest } from "../../memory/memories/table.ts";
import { historySources } from "../../outside/hosts/readers.ts";
import { archiveOf } from "../../outside/sources/archive.ts";
import { chatSources } from "../../outside/sources/chats/index.ts";
import { looksLikeChat } from "../../outside/sources/chats/unknown-layout.ts";
import { documentSources } from "../../outside/sources/documents/index.ts";
import { withoutInjected } from "../../outside/sources/injected.ts";
import { mail } from "../../outside/sources/mail.ts";
import type { MessageRecord, SourceRecord } from "../../outside/sources/records.ts";
import type { ReadOptions, Source, SourceFile } from "../../outside/sources/source.ts";
import { subtitles } from "../../outside/sources/subtitles.ts";
import { EmptyFile, text } from "../../outside/sources/text.ts";
import { partsOf } from "../../outside/sources/typed.ts";

/** Raise it in a release whose readers give more or better text, so that the next `mine` reads every file again. */
export const READERS_VERSION = 3;

const ARCHIVES = archiveOf(readRecords);

/** Most specific first: a ChatGPT export is also JSON, and JSON is also text. */
const SOURCES: Source[] = [mail, subtitles, ...chatSources, ...documentSources, text];

/** A file that is only white space is empty, whatever format its name promises. */
const LONGEST_BLANK = 64;

async function asStored(messages: MessageRecord[]): Promise<MessageRecord[]> {
  const parts = messages.flatMap((message) => partsOf({ ...message, text: withoutInjected(message.text) }));
  const digests = new Map<object, string>();
  for (const part of parts) {
    const { whole, time } = part;
    if (!whole) continue;
    if (!digests.has(whole))
      digests.set(
        whole,
        messageDigest(whole.speaker, Math.round(time ?? 0), (await redact(storable(whole.text))).text),
      );
    Object.assign(part, { whole: undefined, former: digests.get(whole) });
  }
  return parts.filter(({ text }) => text !== "");
}

/** Reads a file with the first source that recognises its shape. */
export async function* readRecords(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
  if (file.size <= LONGEST_BLANK && /^[\s\uFEFF]*$/.test(file.head.toString())) throw new EmptyFile();
  const source = [ARCHIVES, ...(await historySources()), ...SOURCES].find((candidate) => candidate.recognises(file));
  if (!source) {
    throw new HaimaError("UNKNOWN_FORMAT", "Not a format that haima reads.", "Convert it to text or Markdown.");
  }
  for await (const record of source.read(file, options)) {
    if (record.kind === "conversation") record.messages = await asStored(record.messages);
    yield record;
  }
  if ((source === text || documentSources.includes(source)) && looksLikeChat(file)) {
    const message =
      "It looks like a chat, but in a layout that haima does not know, so it was stored as one document without speakers or times.";
    yield { kind: "warning", message };
  }
}
