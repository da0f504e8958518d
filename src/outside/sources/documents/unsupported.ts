import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import type { SourceRecord } from "../records.ts";
import type { Source, SourceFile } from "../source.ts";
import { encrypted } from "./document.ts";

/** Formats that people keep documents in and haima does not read, each with the one to save it as. */
const SAVE_AS: Record<string, string> = {
  ".doc": ".docx",
  ".odt": ".docx",
  ".pages": ".docx",
  ".rtf": ".docx",
  ".wps": ".docx",
  ".xls": ".xlsx",
  ".xlsb": ".xlsx",
  ".ods": ".xlsx",
  ".numbers": ".xlsx",
  ".ppt": ".pptx",
  ".odp": ".pptx",
};
const OLD_OFFICE = [".doc", ".xls", ".ppt"];
const COMPOUND_SIGNATURE = "d0cf11e0a1b11ae1";

export function isZip(file: SourceFile): boolean {
  return file.head.toString("latin1", 0, 4) === "PK\x03\x04";
}

function refusal(cause: string, saveAs: string): HaimaError {
  return new HaimaError("UNKNOWN_FORMAT", cause, say`Save it as ${saveAs} or PDF, and mine that.`);
}

/** Office 97-2003 files and password-protected newer ones share one container. */
export const compoundFile: Source = {
  name: "compound-file",
  recognises: (file) => file.head.toString("hex", 0, 8) === COMPOUND_SIGNATURE && file.extension.slice(0, 4) in SAVE_AS,
  // biome-ignore lint/correctness/useYield: it only explains a refusal
  async *read(file): AsyncIterable<SourceRecord> {
    if ((await file.bytes()).includes("EncryptedPackage", 0, "utf16le")) {
      throw encrypted(say("The file is protected by a password."));
    }
    throw refusal(say("The file is in the Office 97-2003 format."), SAVE_AS[file.extension.slice(0, 4)]!);
  },
};

export const unsupported: Source = {
  name: "unsupported-document",
  recognises: (file) =>
    file.extension in SAVE_AS &&
    (!OLD_OFFICE.includes(file.extension) || file.head.toString("latin1", 0, 5) === "{\\rtf"),
  read(file) {
    throw refusal(say`haima does not read this kind of ${file.extension} file.`, SAVE_AS[file.extension]!);
  },
};
