import { isDeepStrictEqual } from "node:util";
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";

// jsonc-parser's own `modify` reformats the lines beside an edit, and deletes the comments before a removed value.

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error)
    throw new Error(`${printParseErrorCode(error.error)} on line ${text.slice(0, error.offset).split("\n").length}`);
  if (root?.type !== "object") throw new Error("it is not a JSON object");
  return root;
}

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, added = ""): string =>
  text.slice(0, from) + added + text.slice(to);

/** Where the comma after a member is, or -1. */
function commaAfter(text: string, member: Node): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : -1;
}

function layoutOf(text: string, depth: number): { newline: string; write(value: unknown): string } {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const newline = (text.includes("\r\n") ? "\r\n" : "\n") + unit.repeat(depth);
  return { newline, write: (value) => JSON.stringify(value, null, unit).replaceAll("\n", newline) };
}

export function valueAt(text: string, path: JSONPath): unknown {
  const node = findNodeAtLocation(treeOf(text), path);
  return node && structuredClone(getNodeValue(node));
}

/** Sets a value, making what leads to it. An index past an array's end appends. */
export function withValue(text: string, path: JSONPath, value: unknown): string {
  const root = treeOf(text);
  const { newline, write } = layoutOf(text, path.length);
  const old = findNodeAtLocation(root, path);
  if (old)
    return isDeepStrictEqual(valueAt(text, path), value) ? text : splice(text, old.offset, endOf(old), write(value));
  const key = path.at(-1) ?? "";
  const parent = findNodeAtLocation(root, path.slice(0, -1));
  if (!parent) return withValue(text, path.slice(0, -1), typeof key === "number" ? [value] : { [key]: value });
  const kind = typeof key === "number" ? "array" : "object";
  if (parent.type !== kind) throw new Error(`${path.slice(0, -1).join(".")} is not an ${kind}`);
  const member = newline + (kind === "array" ? "" : `${JSON.stringify(key)}: `) + write(value);
  const end = text.slice(0, endOf(parent) - 1).trimEnd().length;
  const last = parent.children?.at(-1);
  if (!last) return splice(text, end, endOf(parent) - 1, member + layoutOf(text, path.length - 1).newline);
  if (commaAfter(text, last) >= 0) return splice(text, end, end, `${member},`);
  return splice(splice(text, end, end, member), endOf(last), endOf(last), ",");
}

/** Removes a value, and whatever held nothing else. */
export function withoutValue(text: string, path: JSONPath): string {
  const node = findNodeAtLocation(treeOf(text), path);
  const member = node?.parent?.type === "property" ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent) return text;
  const around = text.slice(parent.offset + 1, member.offset) + text.slice(endOf(member), endOf(parent) - 1);
  if (/^[\s,]*$/.test(around)) {
    return path.length > 1 ? withoutValue(text, path.slice(0, -1)) : splice(text, parent.offset, endOf(parent), "{}");
  }
  const after = commaAfter(text, member);
  const previous = parent.children?.[parent.children.indexOf(member) - 1];
  const rest = after < 0 ? text : splice(text, after, after + 1);
  // The line break before it may be what ends a comment.
  const start =
    /^[ \t]*\r?\n/.test(rest.slice(endOf(member))) ||
    !text.slice(previous ? endOf(previous) : parent.offset, member.offset).includes("//")
      ? text.slice(0, member.offset).trimEnd().length
      : member.offset;
  const before = after < 0 && previous ? commaAfter(text, previous) : -1;
  const removed = splice(rest, start, endOf(member));
  return before < 0 ? removed : splice(removed, before, before + 1);
}
