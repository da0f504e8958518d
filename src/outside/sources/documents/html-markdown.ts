import { createRequire } from "node:module";
import { Parser } from "htmlparser2";
import Turndown from "turndown";
import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import type { Converted } from "./document.ts";
import { blocks, checkCells, fenced, heading, oneLine, plain, type Row, raised, sheet, table } from "./markdown.ts";

/** The little of the DOM that is used here, since the project compiles without the browser's types. */
interface Node {
  nodeName: string;
  textContent: string;
  parentNode: Node | null;
  firstChild: Node | null;
  nextSibling: Node | null;
  previousElementSibling: Node | null;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Node | undefined;
  closest(selector: string): Node | null;
}

interface Domino {
  createDocument(html: string, force: true): { title: string; body: Node | null; querySelector: Node["querySelector"] };
}

interface Cell {
  text: string;
  columns: number;
  rows: number;
}

const domino: Domino = createRequire(import.meta.url)("@mixmark-io/domino");

const DROPPED = ["SCRIPT", "STYLE", "TEMPLATE", "NOSCRIPT", "IFRAME", "NAV", "TITLE", "RT", "RP"];
const CODE_LINES = ["DIV", "P", "LI", "TR"];
const RUN_BREAK = "\ufdd0";
/** Between these stands a list item's own label, in place of the number that its position would give. */
export const LABEL_MARKS = ["\ufdd1", "\ufdd2"] as const;
const LABEL = /^\s*\ufdd1([^\ufdd2]*)\ufdd2/;
const MAX_SPAN = 1000;
const MAX_DEPTH = 2000;
const TABLE_OR_CELL = /^(?:table|td|th)$/;

function span(cell: Node, attribute: string): number {
  return Math.min(Math.max(Number.parseInt(cell.getAttribute(attribute) ?? "", 10) || 1, 1), MAX_SPAN);
}

/** Puts each cell in its column. One that spans rows is repeated in each, so that every row stands alone. */
function grid(cellRows: Cell[][]): Row[] {
  const rows: Row[] = cellRows.map(() => []);
  let size = 0;
  cellRows.forEach((cells, top) => {
    let left = 0;
    for (const cell of cells) {
      while (rows[top]![left] !== undefined) left++;
      for (const row of rows.slice(top, top + cell.rows)) {
        size += cell.columns + cell.text.length;
        checkCells(size);
        for (let at = 0; at < cell.columns; at++) row[left + at] = at === 0 ? cell.text : "";
      }
    }
  });
  return rows;
}

/** Cells hand their Markdown to their table through these maps, so each piece is converted once. */
function addTableRules(service: Turndown): void {
  const tables = new Map<Node | null, Map<Node | null, Cell[]>>();
  service.addRule("cell", {
    filter: ["td", "th"],
    replacement(text: string, cell: Node) {
      const owner = cell.closest("table");
      if (!owner) return text;
      const rows = tables.get(owner) ?? new Map<Node | null, Cell[]>();
      const cells = rows.get(cell.parentNode) ?? [];
      cells.push({ text: text.trim(), columns: span(cell, "colspan"), rows: span(cell, "rowspan") });
      tables.set(owner, rows.set(cell.parentNode, cells));
      return "";
    },
  });
  service.addRule("row", { filter: ["tr", "thead", "tbody", "tfoot"], replacement: () => "" });
  service.addRule("table", {
    filter: "table",
    replacement(caption: string, node: Node) {
      const rows = [...(tables.get(node)?.values() ?? [])];
      const texts = rows.flat().map((cell) => cell.text);
      // Old pages and e-mails are laid out in tables, whose cells hold whole sections.
      if (texts.length === 1 || texts.some((text) => /^(?:#+ |\| --- )/m.test(text) && text.includes("\n"))) {
        return `\n\n${blocks([caption.trim(), ...texts])}\n\n`;
      }
      const merged = (rows[0]?.[0]?.columns ?? 1) > 1;
      return `\n\n${blocks([caption.trim(), (merged ? sheet : table)(grid(rows))])}\n\n`;
    },
  });
}

/** Turndown's own rule searches the whole list for each item's number. */
function addItemRule(service: Turndown): void {
  const numbers = new Map<Node, number>();
  const numberOf = (item: Node): number => {
    let steps = 0;
    // Empty items reach no rule, but count.
    for (let other = item.previousElementSibling; other; other = other.previousElementSibling) {
      if (other.nodeName === "LI") steps++;
      if (numbers.has(other)) return numbers.get(other)! + steps;
    }
    const start = Number.parseInt(item.parentNode!.getAttribute("start") ?? "", 10);
    return (Number.isNaN(start) ? 1 : start) + steps;
  };
  service.addRule("item", {
    filter: "li",
    replacement(text: string, item: Node) {
      if (item.parentNode!.nodeName === "OL") numbers.set(item, numberOf(item));
      const [marked = "", label = numbers.has(item) ? `${numbers.get(item)}.` : "-"] = LABEL.exec(text) ?? [];
      // An item that only wraps a deeper list is not one.
      const isWrapper = /^[OU]L$/.test(item.firstChild?.nodeName ?? "");
      const prefix = isWrapper || !label ? "" : label + (label === "-" ? "   " : /^\d+\.$/.test(label) ? "  " : " ");
      const body = text.slice(marked.length).replace(/^\n+/, "").trimEnd() + (text.endsWith("\n") ? "\n" : "");
      return prefix + body.replaceAll("\n", `\n${" ".repeat(prefix.length)}`) + (item.nextSibling ? "\n" : "");
    },
  });
}

/** Highlighters end a line of code with a `<br>`, or give each line a block. */
function codeOf(parent: Node, pieces: string[] = []): string[] {
  const endLine = (): void => {
    if (pieces.at(-1)?.endsWith("\n") === false) pieces.push("\n");
  };
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    if (node.nodeName === "#text") pieces.push(node.textContent);
    else if (node.nodeName === "BR") pieces.push("\n");
    else if (CODE_LINES.includes(node.nodeName)) {
      endLine();
      codeOf(node, pieces);
      endLine();
    } else if (!DROPPED.includes(node.nodeName)) codeOf(node, pieces);
  }
  return pieces;
}

/** Turndown's trimming takes time in the square of a run of white space. */
function inShortRuns(text: string): string {
  return text.replace(/\s{100}/g, `$&${RUN_BREAK}`);
}

function converter(): Turndown {
  const service = new Turndown({ headingStyle: "atx", bulletListMarker: "-", hr: "---", br: "" });
  service.escape = (text: string): string => inShortRuns(plain(text));
  // Emphasis marks would split words and phrases, above all in Chinese, where no space surrounds them.
  service.addRule("emphasis", { filter: ["b", "strong", "i", "em"], replacement: (text: string) => text });
  service.addRule("raised", { filter: "sup", replacement: raised });
  service.addRule("struck", { filter: ["del", "s"], replacement: (text: string) => `~~${text}~~` });
  service.addRule("heading", {
    filter: ["h1", "h2", "h3", "h4", "h5", "h6"],
    replacement: (text: string, node: Node) => `\n\n${heading(Number(node.nodeName[1]), text)}\n\n`,
  });
  service.addRule("code", {
    filter: "pre",
    replacement(_: string, node: Node) {
      const language = /language-([\w+#-]+)/.exec(node.querySelector("code")?.getAttribute("class") ?? "")?.[1];
      return `\n\n${inShortRuns(fenced(codeOf(node).join(""), language))}\n\n`;
    },
  });
  service.addRule("image", { filter: "img", replacement: (_: string, node: Node) => node.getAttribute("alt") ?? "" });
  service.addRule("link", {
    filter: "a",
    replacement(text: string, node: Node) {
      const address = node.getAttribute("href") ?? "";
      const worthKeeping = /^https?:/.test(address) && text.trim() && text !== address && !text.includes("\n");
      return worthKeeping ? `[${text}](${address})` : text;
    },
  });
  service.addRule("dropped", {
    filter: (node: Node) => DROPPED.includes(node.nodeName.toUpperCase()),
    replacement: () => "",
  });
  addItemRule(service);
  // Turndown does not know that these are blocks, and would join them to the next word.
  service.addRule("block", {
    filter: ["summary", "details", "legend"],
    replacement: (text: string) => `\n\n${text}\n\n`,
  });
  addTableRules(service);
  return service;
}

/** Building the tree takes time in the square of its depth, so the depth is checked by a streaming pass first. */
function checkDepth(html: string): void {
  let depth = 0;
  const open: string[] = [];
  const parser = new Parser({
    onopentagname(name) {
      if (TABLE_OR_CELL.test(name)) open.push(name);
      if (++depth <= MAX_DEPTH) return;
      throw new HaimaError(
        "FILE_TOO_LARGE",
        say`Elements nest over ${MAX_DEPTH} deep.`,
        "Save the page as text or PDF.",
      );
    },
    onclosetag(name) {
      if (TABLE_OR_CELL.test(name)) open.pop();
      depth--;
    },
  });
  for (const piece of html.split(/(?=<t[dhr][\s>])/i)) {
    // A new cell or row ends the last cell with all that is open in it, which this parser does not know.
    if (open.at(-2) === "table" && open.at(-1) !== "table") parser.write(`</${open.at(-1)}>`);
    parser.write(piece);
  }
  parser.end();
}

export function htmlToMarkdown(html: string): Converted {
  checkDepth(html);
  // In XHTML these may close themselves, which an HTML parser takes for the start of one endless script or title.
  const page = domino.createDocument(html.replace(/<(script|title|style|textarea|iframe)\b[^<>]*\/>/gi, ""), true);
  const published = page.querySelector('meta[property="article:published_time"]')?.getAttribute("content");
  return {
    text: page.body
      ? converter()
          .turndown(page.body)
          .replace(/\ufdd0|\ufdd1\ufdd2?/g, "")
          .replace(/\ufdd2 ?/g, " ")
      : "",
    title: oneLine(page.title) || undefined,
    time: Date.parse(published ?? "") || undefined,
  };
}
