import { createScanner } from "jsonc-parser";
import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { heading, oneLine } from "./markdown.ts";

const MAX_DEPTH = 200;
const MAX_INDENT = 12;
/** Python writes NaN and Infinity, though JSON has neither. */
const LITERAL = /^(?:true|false|null|NaN|-?Infinity|-?\d.*)$/;

export class JsonFault extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

interface Token {
  kind: "mark" | "value" | "comment";
  text: string;
  offset: number;
}

interface Container {
  closer: "}" | "]";
  indent: number;
  /** The key that awaits its value. */
  key?: string;
}

// Tokens rather than `JSON.parse`, which rounds long ids, drops repeated keys and refuses comments.
function* tokensOf(text: string): Generator<Token> {
  const scanner = createScanner(text, false);
  let sign = "";
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    const raw = text.slice(offset, scanner.getPosition()).trim();
    if (raw === "" || raw === "\uFEFF" || raw === "\x1a") continue;
    if (raw === "-") sign = raw;
    else if (/^[{}[\],:]$/.test(raw)) yield { kind: "mark", text: raw, offset };
    else if (/^\/[/*]/.test(raw)) yield { kind: "comment", text: raw, offset };
    else if (raw.length > 1 && raw.startsWith('"') && raw.endsWith('"')) {
      yield { kind: "value", text: scanner.getTokenValue().toWellFormed(), offset };
    } else if (LITERAL.test(raw)) {
      yield { kind: "value", text: sign + raw, offset };
      sign = "";
    } else throw new JsonFault(raw.startsWith('"') ? "an unclosed string" : `unexpected ${raw.slice(0, 20)}`, offset);
  }
}

/**
 * JSON values as nested `- key: value` lines, with escapes resolved so that their words can be found. When
 * `sectioned`, the top object's own lists and objects become sections.
 */
export function outline(text: string, sectioned: boolean): string {
  const lines: string[] = [];
  const open: Container[] = [];
  let inSection = false;
  const write = (indent: number, line: string): void => {
    const margin = "  ".repeat(Math.min(indent, MAX_INDENT));
    lines.push(`${margin}- ${line.replace(/\r\n?|\n/g, `\n${margin}    `)}`.trimEnd());
  };
  const gap = (): void => {
    if (lines.at(-1)) lines.push("");
  };
  const section = (key: string): void => {
    gap();
    lines.push(heading(2, key), "");
    inSection = true;
  };

  for (const { kind, text: token, offset } of tokensOf(text)) {
    const parent = open.at(-1);
    const indent = parent?.indent ?? 0;
    const needsKey = parent?.closer === "}" && parent.key === undefined;
    const atTop = sectioned && open.length === 1 && parent?.key !== undefined;
    if (kind === "comment") write(indent, token);
    else if (kind === "value" && needsKey) parent.key = oneLine(token);
    else if (kind === "value") {
      // Without a section of its own, a value would pass for part of the one before it.
      if (atTop && inSection) section(parent.key!);
      write(indent, parent?.key === undefined ? token : `${parent.key}: ${token}`);
      if (parent) parent.key = undefined;
    } else if (token === "{" || token === "[") {
      if (needsKey) throw new JsonFault("a value without a key", offset);
      if (open.length >= MAX_DEPTH) {
        throw new HaimaError("FILE_TOO_LARGE", say`The JSON nests over ${MAX_DEPTH} levels deep.`, "Flatten it.");
      }
      const key = parent?.key;
      if (key === undefined) gap();
      else if (atTop) section(key);
      else write(indent, `${key}:`);
      if (parent) parent.key = undefined;
      open.push({ closer: token === "{" ? "}" : "]", indent: key === undefined || atTop ? indent : indent + 1 });
    } else if (token === "}" || token === "]") {
      if (parent?.closer !== token || parent.key !== undefined) throw new JsonFault(`unexpected ${token}`, offset);
      open.pop();
    }
  }
  if (open.length > 0) throw new JsonFault("the text ends before its brackets close", text.trimEnd().length);
  return lines.join("\n").trim();
}
