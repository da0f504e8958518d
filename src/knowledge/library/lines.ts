import { fold } from "../../base/text/fold.ts";
import { oneLine } from "../../base/text/inert.ts";
import { TIERS } from "../../store/settings/sections/tiers.ts";
import { verbatim } from "./admit.ts";
import { TAGS, type Tier, type Wording } from "./entry.ts";
import { NOTES_BY_TAG, PAGE_NAMES, shorten, WIDEST } from "./format.ts";

const CHINESE_TAGS: Record<string, string> = {
  身份: "identity",
  环境: "environment",
  硬件: "hardware",
  偏好: "preference",
  习惯: "habit",
  使命: "mission",
  边界: "boundary",
  经验: "experience",
  演化: "evolution",
};
const USUAL_TAGS: Record<Tier, string> = { principles: "principle", user: "preference", agent: "habit", memory: "env" };

const BULLET = /^(?:[-*+] )?(?:\(unreviewed\) )?/;
const CITATION = / ?\((?:m[a-z\d]{15}(?: [\d-]{10})?(?:, )?)+\)$/;
const POINTER = /(?:→|←|->) ?(?:源[:：] ?)?(notes\/\S+\.md)(?: ?§ ?(.*))?$/;
const TAGGED = /^\[([^\]]{1,20})\] ?(?:([^·]{1,60}?) ?· ?)?(.*)$/;

export interface ReadLine extends Wording {
  /** The notes page and section that it points to. */
  pointer: { page: string; section: string } | undefined;
}

export function isCited(line: string): boolean {
  return CITATION.test(line);
}

/** The lines of a page that say something: not blanks, headings, rules or comments. */
export function linesOf(page: string): string[] {
  return page
    .split(/\r?\n/)
    .map(oneLine)
    .filter((line) => line && !/^(?:#{1,6} |---+$|<!--.*-->$)/.test(line));
}

/** Which tier a page belongs to, by its path under a library's folder. */
export function tierOf(path: string): Tier {
  const name = path.split("/").at(-1)!.toLowerCase();
  return TIERS.find((tier) => PAGE_NAMES[tier].toLowerCase() === name) ?? "memory";
}

/** Reads a line as a person or another program wrote it: in the index's form, or as a plain sentence. */
export function readLine(path: string, line: string): ReadLine {
  const tier = tierOf(path);
  const bare = line.replace(BULLET, "").replace(CITATION, "");
  const [, page, section = ""] = POINTER.exec(bare) ?? [];
  const said = bare.replace(POINTER, "").trim();
  const [, given = "", topic, text = said] = TAGGED.exec(said) ?? [];
  const ofPage = Object.keys(NOTES_BY_TAG).find((tag) => path.endsWith(`notes/${NOTES_BY_TAG[tag]}.md`));
  const tag = [CHINESE_TAGS[fold(given)], fold(given), ofPage].find((one) => one && TAGS[tier].includes(one));
  const wording = verbatim(text);
  return {
    tier,
    tag: tag ?? USUAL_TAGS[tier],
    ...wording,
    topic: shorten(topic ?? (section || wording.topic), WIDEST.topic),
    pointer: page ? { page, section } : undefined,
  };
}
