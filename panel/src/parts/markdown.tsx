import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChildren, h, type JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { t } from "../language.ts";
import { parser } from "./markdown-parser.ts";

/** Where a link to a page leads. Undefined when there is no such page. */
export type Resolve = (target: string, anchor: string | undefined) => string | undefined;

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

/** Elements are built from tokens, never from HTML: a tag shows as text, and an image as its description. */
function element(given: Token, resolve: Resolve): ComponentChildren {
  const all = (tokens: Token[]): ComponentChildren => tokens.map((child) => element(child, resolve));
  if (given.type === "wikilink") {
    const [place = "", label] = String(given.text).split(/\\?\|/);
    return pageLink(place, label ?? place.replace(/(?<=.)#/g, " › "), resolve);
  }
  const token = given as MarkedToken;
  switch (token.type) {
    case "heading":
      return h(`h${Math.min(6, token.depth + 2)}`, { "data-anchor": token.text, tabIndex: -1 }, all(token.tokens));
    case "paragraph":
      return h("p", { "data-anchor": /\s(\^[\w-]+)\s*$/.exec(token.text)?.[1] }, all(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, all(token.tokens));
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, all(token.items));
    case "list_item":
      return h("li", null, all(token.tokens));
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
      return h(token.block ? "p" : "span", { class: "markup" }, token.text);
    default:
      return null;
  }
}

interface MarkdownProps {
  text: string;
  resolve?: Resolve;
  /** A heading or `^block` to go to. */
  anchor?: string;
}

export function Markdown({ text, resolve = () => undefined, anchor }: MarkdownProps): JSX.Element {
  const tokens = useMemo(() => parser.lexer(text), [text]);
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const places = [...root.current!.querySelectorAll<HTMLElement>("[data-anchor]")];
    const found = places.find((place) => place.dataset.anchor!.toLowerCase() === anchor?.toLowerCase());
    found?.classList.add("landed");
    found?.scrollIntoView({ block: "center" });
    found?.focus();
    return () => found?.classList.remove("landed");
  }, [anchor, text]);
  return (
    <div class="prose" ref={root}>
      {tokens.map((token) => element(token, resolve))}
    </div>
  );
}
