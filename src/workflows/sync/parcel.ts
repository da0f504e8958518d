import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { derivedId } from "../../base/ids.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import type { ExportRecord } from "../import-export/format.ts";
import type { Keys } from "./keys.ts";
import { seal, unseal } from "./keys.ts";

const LARGEST_TEXT = 2 ** 29 - 24;

export const Header = z.object({
  type: z.literal("haima-export"),
  version: z.int(),
  replica: z.string().regex(/^\w{1,20}$/),
  name: z.string().max(300),
  time: z.int().min(0).max(8e15),
  project: z.string().nullable(),
  /** The files that held purged text, and whose other lines this one carries on. */
  replaces: z.array(z.string().regex(/^\w+$/)).optional(),
  /** The digests of lines whose records were cleared, for kinds that leave nothing in the log. */
  cleared: z.array(z.string().regex(/^\w+$/)).optional(),
});
export type Header = z.output<typeof Header>;

/** A record as an export spells it. `needs` names its sources that travel too, and must arrive first. */
export type Line = ExportRecord & { needs?: string[] };

/** One file of a sync folder: an export of what changed, with a header that says who wrote it. */
export interface Parcel {
  header: Header;
  lines: Line[];
}

export function serialise({ header, lines }: Parcel): string {
  return `${[header, ...lines, { type: "end" }].map((line) => JSON.stringify(line)).join("\n")}\n`;
}

export async function encode(text: string, keys: Keys | undefined): Promise<[extension: string, Uint8Array | string]> {
  return keys ? ["jsonl.gz.age", await seal(keys, gzipSync(text, { level: 1 }))] : ["jsonl", text];
}

/** Undefined for anything but a whole parcel, such as the start of one or a placeholder. */
export async function decode(bytes: Buffer, keys: Keys | undefined): Promise<Parcel | undefined> {
  try {
    const plain = keys ? gunzipSync(await unseal(keys, bytes), { maxOutputLength: LARGEST_TEXT }) : bytes;
    const [header, ...lines] = plain
      .toString()
      .trim()
      .split("\n")
      .map((line): Line => JSON.parse(line));
    const isWhole = lines.pop()?.type === "end" && lines.every(({ type }) => typeof type === "string");
    return isWhole ? { header: Header.parse(header), lines } : undefined;
  } catch {
    return undefined;
  }
}

export function idOfLine({ key, columns }: RecordKind, line: Line): string {
  return key.map((part) => line[columns.find(({ name }) => name === part)!.column]).join("\n");
}

/** The same for one state of a record in every store. Stores may know more or less of a page's past. */
export function digestOfLine({ needs: _needs, earlier: _earlier, created_at: _created, ...line }: Line): string {
  return derivedId("", JSON.stringify(line));
}

/** The log does not say which records of such a kind are news, so the lines that a folder holds are remembered. */
export function isMarked({ isLogged, list }: RecordKind): boolean {
  return !isLogged || list !== undefined;
}

/** Its records come and go with no trace in the log. */
export function isScratch({ isLogged, columns }: RecordKind): boolean {
  return !isLogged && !columns.some(({ isSource }) => isSource);
}
