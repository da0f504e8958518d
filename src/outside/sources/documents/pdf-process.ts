import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../../base/package.ts";
import type { Annotation } from "./pdf-annotations.ts";
import type { TextItem } from "./pdf-lines.ts";

export interface PdfPage {
  items: TextItem[];
  annotations: Annotation[];
}

type Reply = PdfPage | { done: true; time?: number } | { error: { name: string; message: string } };

const HEAP_MB = 768;
const PAGE_SECONDS = 20;
const IDLE_MS = 5000;

// PDF.js runs in a process of its own, because one wrong byte in a font can make it loop until memory runs out.
// The program is a string so that it is the same in a checkout and in the bundle.
const PROGRAM = `
const [library, cMapUrl] = process.argv.slice(1);
const loading = import(library).then((unpdf) => (unpdf.default ?? unpdf).getResolvedPDFJS());
process.on("unhandledRejection", () => {});
process.on("message", async (bytes) => {
  const { getDocument, PDFDateString } = await loading;
  const options = { cMapUrl, cMapPacked: true, isEvalSupported: false, useSystemFonts: true, verbosity: 0 };
  const task = getDocument({ data: new Uint8Array(bytes), ...options });
  try {
    const pdf = await task.promise;
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      process.send({ items: (await page.getTextContent()).items, annotations: await page.getAnnotations() });
      page.cleanup();
    }
    const { info } = await pdf.getMetadata();
    process.send({ done: true, time: PDFDateString.toDateObject(info.ModDate ?? info.CreationDate)?.getTime() });
  } catch ({ name, message }) {
    process.send({ error: { name, message } });
  }
  await task.destroy();
});`;

const require = createRequire(import.meta.url);
/** Kept briefly for the next file, since starting one takes longer than reading most PDFs. */
let idle: { child: ChildProcess; timer: NodeJS.Timeout } | undefined;

/** Without these tables, text in a CJK font that the PDF does not embed comes out empty, with no error. */
function cmapFolder(): string {
  // The build copies them from pdfjs-dist, which only a checkout has.
  const built = packagePath("dist", "cmaps");
  return `${existsSync(built) ? built : join(dirname(require.resolve("pdfjs-dist/package.json")), "cmaps")}/`;
}

function acquire(): ChildProcess {
  const waiting = idle;
  idle = undefined;
  clearTimeout(waiting?.timer);
  if (waiting?.child.connected) return waiting.child;
  const library = pathToFileURL(require.resolve("unpdf")).href;
  const child = spawn(process.execPath, [`--max-old-space-size=${HEAP_MB}`, "-e", PROGRAM, library, cmapFolder()], {
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
    windowsHide: true,
  });
  // Only the timer of a read in progress keeps this process alive. The child ends when its channel closes.
  child.unref();
  child.channel?.unref();
  return child;
}

function release(child: ChildProcess): void {
  if (idle) child.kill();
  else idle = { child, timer: setTimeout(() => child.connected && child.disconnect(), IDLE_MS).unref() };
}

/** Hands each page to `onPage`, and resolves to when the file was last saved. */
export function readPdf(bytes: Buffer, onPage: (page: PdfPage) => void): Promise<number | undefined> {
  const child = acquire();
  return new Promise((resolve, reject) => {
    let page = 1;
    const timer = setTimeout(
      () => abandon(`page ${page} takes over ${PAGE_SECONDS} seconds to read`),
      PAGE_SECONDS * 1000,
    );
    const finish = (): void => {
      clearTimeout(timer);
      child.removeAllListeners("message").removeAllListeners("exit").off("error", reject);
    };
    const abandon = (cause: string): void => {
      finish();
      child.kill("SIGKILL");
      reject(new Error(cause));
    };
    child.on("error", reject).on("exit", () => abandon(`page ${page} cannot be read within ${HEAP_MB} MB of memory`));
    child.on("message", (reply: Reply) => {
      if ("items" in reply) {
        page++;
        timer.refresh();
        return onPage(reply);
      }
      finish();
      release(child);
      if ("error" in reply) reject(Object.assign(new Error(), reply.error));
      else resolve(reply.time);
    });
    child.send(bytes);
  });
}
