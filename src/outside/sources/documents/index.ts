import type { Source, SourceFile } from "../source.ts";
import { documentSource } from "./document.ts";
import { compoundFile, isZip, unsupported } from "./unsupported.ts";

function named(file: SourceFile, ...extensions: string[]): boolean {
  return extensions.includes(file.extension);
}

/** Web applications export HTML under the names of Office files. */
function isHtml(file: SourceFile): boolean {
  if (named(file, ".html", ".htm", ".xhtml")) return true;
  return named(file, "", ".xls", ".doc") && /^\s*<(?:!doctype html|html|meta|table)\b/i.test(file.headText());
}

function isOffice(file: SourceFile, family: string, template: string): boolean {
  return named(file, `${family}x`, `${family}m`, template) || (named(file, family) && isZip(file));
}

export const documentSources: Source[] = [
  compoundFile,
  unsupported,
  documentSource(
    "PDF",
    (file) => named(file, ".pdf") || file.head.toString("latin1", 0, 5) === "%PDF-",
    () => import("./pdf.ts"),
  ),
  documentSource(
    "Word",
    (file) => isOffice(file, ".doc", ".dotx"),
    () => import("./docx.ts"),
  ),
  documentSource(
    "PowerPoint",
    (file) => isOffice(file, ".ppt", ".ppsx"),
    () => import("./pptx.ts"),
  ),
  documentSource(
    "Excel",
    (file) => isOffice(file, ".xls", ".xltx"),
    () => import("./xlsx.ts"),
  ),
  documentSource(
    "EPUB",
    (file) => named(file, ".epub"),
    () => import("./epub.ts"),
  ),
  documentSource("HTML", isHtml, () => import("./html.ts")),
  documentSource(
    "CSV",
    (file) => named(file, ".csv", ".tsv", ".tab"),
    () => import("./csv.ts"),
  ),
  documentSource(
    "notebook",
    (file) => named(file, ".ipynb"),
    () => import("./notebook.ts"),
  ),
  documentSource(
    "JSON",
    (file) => named(file, ".json", ".jsonc", ".jsonl", ".ndjson"),
    () => import("./json.ts"),
  ),
];
