import { Marked, Tokenizer, type Tokens } from "marked";

const CJK = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\uff01-\uff65]/u;
const PUNCTUATION_BEFORE_STARS = /(?!\*)[\p{P}\p{S}](?=\*+([\p{L}\p{N}]))/gu;
const END_OF_ADDRESS = /[，。、；：！？（）「」『』【】《》〈〉“”…]/;

/** A comment that opens a line and spans several, which may hold empty ones. */
function blockComment(source: string): Tokens.Generic | undefined {
  const end = source.startsWith("%%") ? source.indexOf("%%", 2) : -1;
  const raw = source.slice(0, end + 2);
  return end > 0 && raw.includes("\n") ? { type: "comment", raw } : undefined;
}

/**
 * Markdown with Obsidian's wikilinks, highlights and comments, for languages that put no space between words:
 * CommonMark wants one outside emphasis that begins or ends with punctuation, and after an address. A tokenizer that
 * returns false leaves the work to marked's.
 */
export const parser = new Marked({
  breaks: true,
  hooks: {
    emStrongMask: (source) =>
      source.replace(PUNCTUATION_BEFORE_STARS, (mark, next) =>
        CJK.test(mark + next) ? "a".repeat(mark.length) : mark,
      ),
  },
  tokenizer: {
    emStrong(source, masked, before = "") {
      const mayOpen = source.startsWith("*") && CJK.test(before + (/^\*{1,3}(\p{P})/u.exec(source)?.[1] ?? ""));
      return Tokenizer.prototype.emStrong.call(this, source, masked, mayOpen ? " " : before);
    },
    url(source) {
      const address = Tokenizer.prototype.url.call(this, source);
      const end = address?.raw.search(END_OF_ADDRESS) ?? -1;
      return end < 0 ? address : Tokenizer.prototype.url.call(this, source.slice(0, end));
    },
    // One tilde is a range, as in 3~5.
    del: (source) => (source.startsWith("~~") ? false : undefined),
    // A footnote is no link's definition, and stays as it was written.
    def: (source) => (/^ {0,3}\[\^/.test(source) ? undefined : false),
  },
  extensions: [
    {
      name: "comment",
      level: "block",
      start: (source) => source.search(/\n%%/) + 1 || undefined,
      tokenizer: blockComment,
    },
    {
      name: "comment",
      level: "inline",
      start: (source) => source.indexOf("%%"),
      tokenizer(source) {
        const end = source.startsWith("%%") ? source.indexOf("%%", 2) : -1;
        return end < 0 ? undefined : { type: "comment", raw: source.slice(0, end + 2) };
      },
    },
    {
      name: "highlight",
      level: "inline",
      start: (source) => source.indexOf("=="),
      tokenizer(source) {
        const [raw, text] = /^==(?![\s=])([^\n]{0,2000}?[^\s=])==/.exec(source) ?? [];
        return raw ? { type: "highlight", raw, tokens: this.lexer.inlineTokens(text!) } : undefined;
      },
    },
    {
      name: "wikilink",
      level: "inline",
      start: (source) => source.search(/!?\[\[/),
      tokenizer(source) {
        const match = /^!?\[\[([^[\]\n]{1,1000})\]\]/.exec(source);
        return match ? { type: "wikilink", raw: match[0], text: match[1] } : undefined;
      },
    },
  ],
});
