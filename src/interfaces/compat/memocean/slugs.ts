import { createHash } from "node:crypto";
import { basename, extname, isAbsolute } from "node:path";
import { HaimaError } from "../../../base/errors.ts";
import type { Session } from "../../client/tool.ts";
import { allSources, type Memory, memoryNamed } from "../memories.ts";

export function fileSlug(path: string): string {
  const stem = basename(path, extname(path))
    .toLowerCase()
    .replace(/[^a-z0-9_-]/gu, "-")
    .slice(0, 40);
  return `file:${stem}-${createHash("md5").update(path).digest("hex").slice(-6)}`;
}

/** The slug that it had in MemOcean, else its file's when it is the whole of a mined file, else its id. */
export function slugOf({ id, kind, title, source, context }: Memory): string {
  if (typeof context?.slug === "string") return context.slug;
  return kind === "document" && title && source && isAbsolute(source) && extname(source) !== ".zip"
    ? fileSlug(source)
    : id;
}

/** A slug is only ever compared with what is stored, and never used as a path. */
export async function memoryAt(session: Session, slug: string): Promise<Memory | undefined> {
  if (slug.startsWith("file:")) {
    for await (const { source } of allSources(session)) {
      if (fileSlug(source) !== slug) continue;
      const [document] = (await session.call("list_memories", { source, kind: "document", limit: 1 })).memories;
      if (document) return document;
    }
  }
  return memoryNamed(session, "memocean", slug);
}

export async function sonarOf({ call }: Session, id: string): Promise<string> {
  return (await call("get", { id, sonar: true })).text;
}

export function requireSafeName(name: string): void {
  if (name.length <= 300 && !/\p{Cc}|\\|^\/|\.\.[/]|(?:^|\/)\.\.$/u.test(name)) return;
  throw new HaimaError("INVALID_INPUT", "Invalid slug or name.", "Take one from a search result or a list.");
}

/** A title as part of a file's name: letters and digits of any script, and hyphens. */
export function titleSlug(title: string, length: number): string {
  const words = title
    .toLowerCase()
    .replace(/[\s/\\_]+/g, "-")
    .replace(/[^\p{L}\p{N}-]/gu, "");
  return [...words].slice(0, length).join("");
}
