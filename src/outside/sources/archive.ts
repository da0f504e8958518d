import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { noMessages, Skips } from "./conversation.ts";
import { Resume } from "./export-cursor.ts";
import { bufferFile, HEAD_BYTES, sourceFile } from "./file.ts";
import type { SourceRecord } from "./records.ts";
import { type ArchivedFile, isArchived } from "./sibling-files.ts";
import { reasonToSkip } from "./skipped-names.ts";
import type { ReadOptions, Source, SourceFile } from "./source.ts";
import { archiveLimit, expansionLimit, MAX_EXPANSION, openZip, type ZipEntry } from "./zip.ts";

const MAX_NESTING = 3;
const MAX_INNER_ARCHIVE_BYTES = 256 * 2 ** 20;
const IN_MEMORY_BYTES = 8 * 2 ** 20;
const MEDIA = /\.(?:jpe?g|png|gif|webp|heic|svg|mp[34]|m4a|mov|webm|wav|ogg|opus|aac|tgs)$/i;
const HIDDEN = /(?:^|\/)(?:\.[^./]|__MACOSX\/|node_modules\/)/;

type Read = (file: SourceFile, options: ReadOptions) => AsyncIterable<SourceRecord>;

/** Shared by an archive and those inside it, whose expansions would otherwise multiply. */
interface Allowance {
  bytes: number;
}

function isZip(file: SourceFile): boolean {
  return file.extension === ".zip";
}

function reasonToSkipEntry({ name }: ZipEntry): string | undefined {
  if (MEDIA.test(name)) return "picture, sound or video";
  return HIDDEN.test(name) ? "hidden file" : reasonToSkip(name.slice(name.lastIndexOf("/") + 1));
}

async function entryFile(path: string, entry: ZipEntry, options: ReadOptions): Promise<SourceFile> {
  if (entry.size <= IN_MEMORY_BYTES) return bufferFile(path, await entry.bytes(), options);
  const chunks: Buffer[] = [];
  for await (const chunk of entry.stream()) if (chunks.push(chunk) >= 16) break;
  const head = Buffer.concat(chunks).subarray(0, HEAD_BYTES);
  return sourceFile(path, { size: entry.size, head, read: entry.bytes, stream: entry.stream }, options);
}

/** Says which entry a record came from. */
function placed(record: SourceRecord, path: string, entry: ZipEntry): SourceRecord {
  if (record.kind === "warning") return { ...record, message: `${entry.name}: ${record.message}` };
  if (record.kind === "conversation") return { ...record, key: record.key ?? path };
  if (record.kind !== "document") return record;
  return {
    ...record,
    part: record.part ? `${entry.name}#${record.part}` : entry.name,
    time: record.time ?? entry.time,
  };
}

async function* readArchive(
  file: SourceFile,
  options: ReadOptions,
  read: Read,
  allowance: Allowance,
  depth: number,
): AsyncIterable<SourceRecord> {
  if (depth > MAX_NESTING) throw archiveLimit(say`Archives are nested more than ${MAX_NESTING} deep.`);
  if (isArchived(file) && file.size > MAX_INNER_ARCHIVE_BYTES)
    throw archiveLimit(say("An archive inside this one is over 256 MB."));
  const zip = await openZip(isArchived(file) ? await file.bytes() : file.path);
  try {
    allowance.bytes -= zip.entries.reduce((sum, entry) => sum + entry.size, 0);
    if (allowance.bytes < 0) throw archiveLimit(say`The nested archives expand more than ${MAX_EXPANSION} times.`);
    const entries = new Map(zip.entries.map((entry) => [entry.name, entry]));
    const resume = new Resume(file, options);
    const skips = new Skips();
    let found = resume.done > 0 || resume.within !== undefined;
    let failure: HaimaError | undefined;
    for (const [index, entry] of zip.entries.entries()) {
      if (index < resume.done) continue;
      const reason = reasonToSkipEntry(entry);
      if (reason) {
        skips.add(reason);
        continue;
      }
      const path = `${file.path}/${entry.name}`;
      const maxBytes = /\.zip$/i.test(entry.name) ? MAX_INNER_ARCHIVE_BYTES : options.maxBytes;
      const inner = { ...options, cursor: index === resume.done ? resume.within : undefined };
      try {
        const item: ArchivedFile = {
          ...(await entryFile(path, entry, { ...options, maxBytes })),
          archive: { name: entry.name, entries },
        };
        for await (const record of isZip(item)
          ? readArchive(item, inner, read, allowance, depth + 1)
          : read(item, inner)) {
          found ||= record.kind === "conversation" || record.kind === "document";
          if (record.kind !== "cursor") yield placed(record, path, entry);
          else if (entry.size > IN_MEMORY_BYTES) yield resume.after(index, record.cursor);
        }
      } catch (error) {
        if (!(error instanceof HaimaError) || error.code === "ARCHIVE_LIMIT") throw error;
        if (error.code === "UNKNOWN_FORMAT") skips.add("unknown format");
        else {
          failure ??= new HaimaError(error.code, `${entry.name}: ${error.message}`, error.next);
          yield { kind: "warning", message: `${entry.name}: ${error.message} (${error.code})` };
        }
      }
      if (found) yield resume.after(index + 1);
    }
    if (!found) throw failure ?? noMessages("an archive of chats or documents");
    yield* skips.flush();
    yield resume.finished();
  } finally {
    zip.close();
  }
}

/** A zip archive, whose entries are each read as a file would be. */
export function archiveOf(read: Read): Source {
  return {
    name: "zip",
    recognises: isZip,
    read: (file, options) => readArchive(file, options, read, { bytes: expansionLimit(file.size) }, 1),
  };
}
