import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { type JsonObject, objectOf } from "../../sources/json.ts";

/** Our tables' headers and keys, but not the comments after them, which introduce the next table. */
const OUR_TABLES =
  /(?:^\r?\n)?^[ \t]*\[\s*mcp_servers\s*\.\s*["']?haima["']?\s*[.\]].*(?:(?:\r?\n(?![ \t]*\[).*)*\r?\n[ \t]*[^\s#[].*)?(?:\r?\n)?/gm;

function split(text: string): { ours: unknown; others: JsonObject } {
  const all = structuredClone(parse(text.replace(/^\uFEFF/, "")));
  const { haima, ...servers } = objectOf(all.mcp_servers);
  return { ours: haima, others: { ...all, mcp_servers: servers } };
}

export function codexServer(text: string): unknown {
  return split(text).ours;
}

/** Sets or removes `[mcp_servers.haima]`, and proves by parsing that nothing else changed. */
export function withCodexServer(text: string, server: JsonObject | undefined): string {
  const before = split(text);
  if (isDeepStrictEqual(before.ours, server)) return text;
  const rest = text.replace(OUR_TABLES, "");
  const table = server
    ? `${rest === "" ? "" : rest.endsWith("\n") ? "\n" : "\n\n"}${stringify({ mcp_servers: { haima: server } }).trimEnd()}\n`
    : "";
  const edited = rest + (text.includes("\r\n") ? table.replaceAll("\n", "\r\n") : table);
  if (!isDeepStrictEqual(split(edited), { ours: server, others: before.others })) {
    throw new Error("mcp_servers.haima is written in a form that setup cannot edit");
  }
  return edited;
}
