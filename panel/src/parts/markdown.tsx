import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { moment, t } from "../language.ts";
import { parser } from "./markdown-parser.ts";

/** Where a link to a page leads. True for another kind of file, and undefined when there is nothing by that name. */
export type Resolve = (target: string, anchor: string | undefined) => string | true | undefined;

const BLOCK_ID = /\s(\^[\w-]+)\s*$/m;
const SIGNATURE = /^<!-- appended by (.*) at (\d{4}-\d\d-\d\dT[\d:.]+Z) -->\s*$/;

/** Obsidian leaves punctuation out of a link to a heading, and other tools write it in lower case with hyphens. */
function anchorKey(anchor: string): string {
  return anchor.startsWith("^") ? anchor : anchor.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || anchor;
}

/** The parser is given one entity at a time, so it never meets a tag. */
function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w{1,30};/g,
    (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent || " ",
  );
}

function pageLink(place: string, label: ComponentChildren, resolve: Resolve): JSX.Element {
  const [target = "", ...anchors] = place.split("#");
  const to = resolve(target.trim().replace(/\.md$/i, ""), anchors.at(-1)?.trim());
  if (to === true) return <span class="badge attachment">{label}</span>;
  if (to) return <a href={to}>{label}</a>;
  return (
    <span class="missing" title={t("There is no such page.")}>
      {label}
    </span>
  );
}

function link(address: string, label: ComponentChildren, resolve: Resolve): ComponentChildren {
  if (/^(?:https?|mailto):/i.test(address))
    return h("a", { href: address, target: "_blank", rel: "noreferrer" }, label);
  if (/^[a-z][a-z\d+.-]*:|^\/\//i.test(address)) return label;
  return pageLink(new URLSearchParams(`to=${address.replace(/[+&]/g, encodeURIComponent)}`).get("to")!, label, resolve);
}

function table({ header, rows }: Tokens.Table, all: (tokens: Token[]) => ComponentChildren): JSX.Element {
  const row = (cells: Tokens.TableCell[], tag: string): JSX.Element =>
    h("tr", null, ...cells.map((cell) => h(tag, null, all(cell.tokens))));
  return h(
    "table",
    null,
    h("thead", null, row(header, "th")),
    h("tbody", null, ...rows.map((cells) => row(cells, "td"))),
  );
}

const CALLOUT_TONES = {
  good: ["tip", "hint", "important", "success", "check", "done"],
  warn: ["question", "help", "faq", "warning", "caution", "attention"],
  bad: ["failure", "fail", "missing", "danger", "error", "bug"],
};

/** A quotation that opens with `[!type]`. A `-` or `+` after that makes it fold. */
function callout({ text }: Tokens.Blockquote, all: (tokens: Token[]) => ComponentChildren): JSX.Element | undefined {
  const [head, type = "", fold, title] = /^\[!([\w-]+)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(.*)\n?/.exec(text) ?? [];
  if (!head) return undefined;
  const tone = Object.entries(CALLOUT_TONES).find(([, types]) => types.includes(type.toLowerCase()))?.[0] ?? "info";
  const name = title
    ? all(Lexer.lexInline(title, parser.defaults))
    : type[0]!.toUpperCase() + type.slice(1).toLowerCase();
  return h(
    fold ? "details" : "div",
    { class: `callout ${tone}`, ...(fold === "+" && { open: true }) },
    h(fold ? "summary" : "p", { class: "callout-title" }, name),
    all(parser.lexer(text.slice(head.length))),
  );
}

function markup({ text, block }: Tokens.HTML | Tokens.Tag): JSX.Element | null {
  const [, agent, time = ""] = SIGNATURE.exec(text) ?? [];
  if (!agent && text.startsWith("<!--") && text.indexOf("-->") === text.trimEnd().length - 3) return null;
  if (!agent || Number.isNaN(Date.parse(time))) return h(block ? "p" : "span", { class: "markup" }, text);
  return <p class="meta signature">{t("Added by {agent}, {time}", { agent, time: moment(time) })}</p>;
}

/** Elements are built from tokens, never from HTML: a tag shows as text, and an image as its description. */
function element(given: Token, resolve: Resolve): ComponentChildren {
  const all = (tokens: Token[]): ComponentChildren => tokens.map((child) => element(child, resolve));
  if (given.type === "wikilink") {
    const [place = "", label] = String(given.text).split(/\\?\|/);
    return pageLink(place, label ?? place.replace(/(?<=.)#/g, " › "), resolve);
  }
  if (given.type === "highlight") return h("mark", null, all(given.tokens!));
  const token = given as MarkedToken;
  switch (token.type) {
    case "heading":
      return h(`h${Math.min(6, token.depth + 2)}`, { "data-anchor": token.text, tabIndex: -1 }, all(token.tokens));
    case "paragraph":
      return h("p", { "data-anchor": BLOCK_ID.exec(token.text)?.[1], tabIndex: -1 }, all(token.tokens));
    case "blockquote":
      return callout(token, all) ?? h("blockquote", null, all(token.tokens));
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, all(token.tokens));
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, all(token.items));
    case "list_item":
      return h(
        "li",
        {
          "data-anchor": BLOCK_ID.exec(token.tokens.find(({ type }) => type === "text")?.raw ?? "")?.[1],
          tabIndex: -1,
        },
        all(token.tokens),
      );
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return h("pre", null, token.text);
    case "codespan":
      return h("code", null, token.text);
    case "table":
      return table(token, all);
    case "link":
      return link(token.href, all(token.tokens), resolve);
    case "image":
      return h("span", { class: "badge", title: token.href }, `${t("Image")}: ${token.text || token.href}`);
    case "br":
    case "hr":
      return h(token.type, null);
    case "text":
      return token.tokens ? all(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return markup(token);
    default:
      return null;
  }
}

/** A screen reader goes by the levels of headings, so each is one below the heading that it stands under. */
function withoutSkippedLevels(tokens: Token[]): Token[] {
  let above: number[] = [];
  return tokens.map((token) => {
    if (token.type !== "heading") return token;
    above = [...above.filter((depth) => depth < token.depth), token.depth];
    return { ...token, depth: above.length };
  });
}

interface MarkdownProps {
  text: string;
  resolve?: Resolve;
  /** A heading or `^block` to go to. */
  anchor?: string;
}

export function Markdown({ text, resolve = () => undefined, anchor }: MarkdownProps): JSX.Element {
  const tokens = useMemo(() => withoutSkippedLevels(parser.lexer(text)), [text]);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const places = [...root.current!.querySelectorAll<HTMLElement>("[data-anchor]")];
    const found = places.find((place) => anchor && anchorKey(place.dataset.anchor!) === anchorKey(anchor));
    found?.classList.add("landed");
    found?.scrollIntoView({ block: "center" });
    found?.focus();
    return () => found?.classList.remove("landed");
  }, [anchor]);
  return (
    <div class="prose" ref={root}>
      {tokens.map((token) => element(token, resolve))}
    </div>
  );
}
