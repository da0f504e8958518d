import type { Address, Attachment, Email } from "postal-mime";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { digest, Skips } from "./conversation.ts";
import { decode, decoderFor, encodingOf } from "./decode.ts";
import { documentSources } from "./documents/index.ts";
import { blocks } from "./documents/markdown.ts";
import { Resume } from "./export-cursor.ts";
import { bufferFile } from "./file.ts";
import type { SourceRecord } from "./records.ts";
import { reasonToSkip } from "./skipped-names.ts";
import type { ReadOptions, Source, SourceFile } from "./source.ts";
import { text as plainText } from "./text.ts";

const SEPARATOR = /^From \S+ .*\d\d?:\d\d.*\d{4}/;
const HEADER = /^(?:from|to|subject|date|received|message-id|mime-version|content-type):/gim;
const CURSOR_EVERY_BYTES = 2_000_000;

function namesOf(addresses: (Address | undefined)[] = []): string {
  return addresses
    .flatMap((one) => one?.group ?? one ?? [])
    .map(({ name, address }) => (name && address ? `${name} <${address}>` : name || address))
    .join(", ");
}

async function bodyOf({ text, html }: Email): Promise<string> {
  if (text?.trim()) return text.replace(/\r\n?/g, "\n").trim();
  return html ? (await import("./documents/html-markdown.ts")).htmlToMarkdown(html).text : "";
}

/** A document that came with a mail is read as a file would be. Returns false for anything else. */
async function* readAttachment(
  attachment: Attachment,
  mail: { path: string; part?: string; time?: number },
  options: ReadOptions,
): AsyncGenerator<SourceRecord, boolean> {
  const name = attachment.filename ?? "";
  const file = bufferFile(`${mail.path}/${name}`, Buffer.from(attachment.content as ArrayBuffer), options);
  const source = [...documentSources, ...(attachment.mimeType.startsWith("text/") ? [plainText] : [])].find((one) =>
    one.recognises(file),
  );
  if (!source || reasonToSkip(name)) return false;
  try {
    for await (const record of source.read(file, options)) {
      if (record.kind === "document")
        yield {
          ...record,
          part: `${mail.part ?? ""}#${name}`,
          title: record.title ?? (name || undefined),
          time: mail.time,
        };
      else yield record.kind === "warning" ? { ...record, message: `${name}: ${record.message}` } : record;
    }
  } catch (error) {
    if (!(error instanceof HaimaError)) throw error;
    yield { kind: "warning", message: `The attachment ${name} was left out: ${error.message} (${error.code})` };
  }
  return true;
}

/** Old mail holds bytes of its sender's code page without saying which. */
function declared(raw: Buffer, options: ReadOptions): Buffer {
  return /charset\s*=|content-transfer-encoding:\s*binary/i.test(raw.toString("latin1"))
    ? raw
    : Buffer.from(decode(raw, encodingOf(raw, options.encoding)));
}

async function* readMail(
  raw: Buffer,
  file: SourceFile,
  isOneOfMany: boolean,
  skips: Skips,
  options: ReadOptions,
): AsyncIterable<SourceRecord> {
  const { default: PostalMime } = await import("postal-mime");
  const mail = await PostalMime.parse(declared(raw, options)).catch((error: unknown) => {
    throw new HaimaError("FILE_CORRUPT", say`Not a valid mail: ${messageOf(error)}.`, "Save it again.");
  });
  const fields = {
    From: namesOf([mail.from]),
    To: namesOf(mail.to),
    Cc: namesOf(mail.cc),
    Subject: mail.subject,
    Attachments: mail.attachments.flatMap(({ filename }) => filename ?? []).join(", "),
  };
  const heading = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  const text = blocks([heading.join("\n"), await bodyOf(mail)]);
  const time = Date.parse(mail.date ?? "") || undefined;
  const part = isOneOfMany ? digest(`${mail.messageId} ${mail.date} ${text}`) : undefined;
  if (text) yield { kind: "document", text, title: mail.subject || undefined, time, part };
  if (text.includes("\uFFFD"))
    yield { kind: "warning", message: `"${mail.subject ?? ""}" holds characters that are not in its stated charset.` };
  for (const attachment of mail.attachments) {
    if (!(yield* readAttachment(attachment, { path: file.path, part, time }, options)))
      skips.add(
        /^(?:image|audio|video)\//.test(attachment.mimeType)
          ? "picture, sound or video"
          : "attachment of an unknown format",
      );
  }
}

/** The bytes as a mail program wrote them, where an editor has added a byte order mark or saved them as UTF-16. */
async function* chunksOf(file: SourceFile): AsyncIterable<string> {
  const wide = /^(?:fffe|feff)/.test(file.head.toString("hex", 0, 2)) ? decoderFor("utf-16") : undefined;
  let isFirst = true;
  for await (const chunk of file.stream() as AsyncIterable<Buffer>) {
    const text = (wide ? Buffer.from(wide.write(chunk)) : chunk).toString("latin1");
    const lines = file.head.includes("\n") ? text : text.replaceAll("\r", "\n");
    yield isFirst ? lines.replace(/^(?:\xef\xbb\xbf)?\s*/, "") : lines;
    isFirst = false;
  }
}

/** Each mail of a mailbox, as bytes, since each has its own charsets. */
async function* mailsIn(file: SourceFile, isMailbox: boolean, options: ReadOptions): AsyncIterable<Buffer | undefined> {
  let lines: string[] = [];
  let [size, rest] = [0, ""];
  const take = (): Buffer | undefined => {
    const mail = size > options.maxBytes ? undefined : Buffer.from(lines.join("\n"), "latin1");
    [lines, size] = [[], 0];
    return mail;
  };
  for await (const chunk of chunksOf(file)) {
    const batch = chunk.split("\n");
    batch[0] = rest + batch[0];
    rest = batch.pop()!.slice(0, options.maxBytes + 1);
    for (const line of batch) {
      if (!isMailbox || !SEPARATOR.test(line.slice(0, 200))) {
        size += line.length + 1;
        if (size <= options.maxBytes) lines.push(isMailbox ? line.replace(/^>(>*From )/, "$1") : line);
      } else if (size > 0) yield take();
    }
  }
  lines.push(rest);
  yield take();
}

const headOf = (file: SourceFile): string => (file.headText() || file.head.toString("latin1")).trimStart();
const isMailbox = (file: SourceFile): boolean => SEPARATOR.test(headOf(file).slice(0, 200));

/** One mail, or a mailbox of any size. Each mail is a document, and so is each document attached to it. */
export const mail: Source = {
  name: "mail",
  recognises(file: SourceFile): boolean {
    if (![".eml", ".mbox", ".mbx", ".txt", ""].includes(file.extension)) return false;
    const isNamed = ![".txt", ""].includes(file.extension);
    if (!isNamed && !isMailbox(file)) return false;
    return (
      (headOf(file)
        .split(/\r?\n\r?\n/, 1)[0]!
        .match(HEADER)?.length ?? 0) >= (isNamed ? 1 : 3)
    );
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const isMany = isMailbox(file) && file.extension !== ".eml";
    // Refuses a single mail that is too large, in the usual words.
    if (!isMany) await file.bytes();
    const resume = new Resume(file, options);
    const skips = new Skips();
    let [count, unsaved] = [0, 0];
    for await (const raw of mailsIn(file, isMailbox(file), options)) {
      if (++count <= resume.done) continue;
      try {
        if (!raw) throw new HaimaError("FILE_TOO_LARGE", "It is over `mine.max_mb`.", "Raise that setting.");
        yield* readMail(raw, file, isMany || count > 1, skips, options);
      } catch (error) {
        if (!isMany || !(error instanceof HaimaError)) throw error;
        yield { kind: "warning", message: `Mail ${count} was left out: ${error.message} (${error.code})` };
      }
      unsaved += raw?.length ?? 0;
      if (unsaved < CURSOR_EVERY_BYTES) continue;
      unsaved = 0;
      yield resume.after(count);
    }
    yield* skips.flush();
    yield resume.finished();
  },
};
