import { extname } from "node:path";
import * as z from "zod";
import { type ErrorCode, HaimaError } from "../../../base/errors.ts";
import { isFolder } from "../../../outside/sources/stores/store.ts";
import { allowedPath } from "../../../outside/sources/walk.ts";
import { expandPath } from "../../../store/settings/home.ts";
import { explain, translate, unless } from "../translation.ts";
import { fileSlug, memoryAt, requireSafeName, sonarOf } from "./slugs.ts";

const CODES: Partial<Record<ErrorCode, string>> = {
  FILE_NOT_FOUND: "FILE_NOT_FOUND",
  FILE_TOO_LARGE: "FILE_TOO_LARGE",
  ARCHIVE_LIMIT: "FILE_TOO_LARGE",
  NO_TEXT: "EMPTY_CONTENT",
  NO_MESSAGES: "EMPTY_CONTENT",
  FORBIDDEN: "FORBIDDEN",
};

export const ingest_file = translate({
  description: "Read a file (PDF, Office, HTML, CSV, JSON, text) into memory. The same path updates in place.",
  input: { file_path: z.string().min(1) },
  effect: "adds",
  async run({ file_path }, { call, caller, config }) {
    const path = allowedPath(expandPath(file_path, config.environment, caller.place.directory), caller.roots);
    if (isFolder(path)) throw new HaimaError("FILE_NOT_FOUND", `${path} is a folder.`, "Name one file.");
    const { errors, reasons } = await call("ingest", { paths: [path] });
    if (errors[0]) throw new HaimaError(errors[0].code, errors[0].message, errors[0].next);
    const [memory] = (await call("list_memories", { source: path, limit: 1, budget: 1 })).memories;
    if (!memory) {
      const why = Object.keys(reasons).join(", ") || "no text";
      throw new HaimaError(
        /binary|format/.test(why) ? "UNKNOWN_FORMAT" : "NO_TEXT",
        `Nothing was stored: ${why}.`,
        "Check the file.",
      );
    }
    return {
      slug: memory.conversation ?? fileSlug(path),
      group: "files",
      chars: memory.length,
      radar_id: memory.id,
      format: extname(path).slice(1).toLowerCase(),
      truncated: false,
    };
  },
  failure: (error) => ({ error: explain(error), code: CODES[error.code] ?? "MARKITDOWN_FAIL" }),
});

export const seabed_get = translate({
  description: "Read what a slug names, verbatim or as its sonar line.",
  input: { slug: z.string(), mode: z.string().default("verbatim").describe("verbatim or sonar") },
  async run({ slug, mode }, session) {
    requireSafeName(slug);
    if (mode !== "verbatim" && mode !== "sonar") return { slug, mode, content: `[Unknown mode: ${mode}]` };
    const memory = await memoryAt(session, slug);
    if (memory) return { slug, mode, content: mode === "sonar" ? await sonarOf(session, memory.id) : memory.text };
    // Pages and conversations go by names of their own.
    const other = await session
      .call("get", { id: slug, sonar: mode === "sonar", budget: 20_000 })
      .catch(unless("NOT_FOUND"));
    const rest = other?.remaining ? `\n[${other.remaining} more characters]` : "";
    return { slug, mode, content: other ? other.text + rest : `[Nothing is stored under: ${slug}]` };
  },
});
