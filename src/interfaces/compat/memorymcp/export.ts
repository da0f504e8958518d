import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HaimaError } from "../../../base/errors.ts";
import { derivedId } from "../../../base/ids.ts";
import { noteCopy } from "../../../store/records/copies.ts";
import { allows } from "../../../store/runtime/caller.ts";
import type { Session } from "../../client/tool.ts";
import { allMemories, type Memory } from "../memories.ts";
import { strengthOf } from "./recall.ts";

function asJson(agent: string, memories: Memory[], withMetadata: boolean, now: string): string {
  const rows = memories.map(({ id, text, time, importance, uses, tags, kind, context }) => ({
    id,
    content: text,
    created_at: time,
    ...(withMetadata && {
      strength: strengthOf({ importance, uses }),
      access_count: uses,
      last_accessed: time,
      context: JSON.stringify(context ?? {}),
      metadata: JSON.stringify({ importance, tags, type: kind === "reflection" ? kind : "observation" }),
    }),
  }));
  return JSON.stringify({ agent_id: agent, export_date: now, memory_count: rows.length, memories: rows }, null, 2);
}

function asMarkdown(agent: string, memories: Memory[], withMetadata: boolean): string {
  const entries = memories.map(({ time, text, importance, tags }) => {
    const metadata = withMetadata ? `\n\nImportance: ${importance}. Tags: ${tags.join(", ") || "none"}.` : "";
    return `## ${time}\n\n${text}${metadata}\n`;
  });
  return [`# Memories of ${agent}\n`, ...entries].join("\n");
}

/** Writes all of the caller's memories to a file in the data folder, and gives its path. */
export async function exportMemories(
  session: Session,
  format: "json" | "markdown",
  withMetadata: boolean,
): Promise<string> {
  const { agent, access } = session.caller;
  if (!allows(access, "write"))
    throw new HaimaError("FORBIDDEN", "An export writes a file.", "Use a read-write token.");
  const memories: Memory[] = [];
  for await (const memory of allMemories(session, { agent })) memories.push(memory);
  const now = new Date().toISOString();
  // An agent's name may hold anything, so only its letters and digits reach the path.
  const name = `${agent.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40)}-${derivedId("", agent).slice(0, 6)}`;
  const folder = join(session.config.home, "exports", name.toWellFormed());
  const stamp = now.slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
  const path = join(folder, `memories_${stamp}.${format === "json" ? "json" : "md"}`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const text =
    format === "json" ? asJson(agent, memories, withMetadata, now) : asMarkdown(agent, memories, withMetadata);
  await writeFile(path, text, { mode: 0o600 });
  noteCopy(session.config.home, { path, what: "export" }, Date.now());
  return path;
}
