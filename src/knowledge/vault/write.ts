import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { oneLine } from "../../base/text/inert.ts";
import { dayOf } from "../../base/text/time.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime, parseWhen } from "../../store/runtime/when.ts";
import { type Destination, destinationOf, requireOpen, type Wish } from "./destination.ts";
import { type EditedPage, editPage } from "./edit.ts";
import { followVaults } from "./follow.ts";
import { type Properties, property, splitFrontMatter, withFrontMatter } from "./front-matter.ts";
import { withFenceClosed } from "./markdown.ts";
import { pageName } from "./page.ts";
import { pageRows } from "./page-sql.ts";
import { requirePage } from "./read.ts";
import type { Rewrite } from "./rewrite.ts";
import { hunksBetween, rewritten } from "./rewrite.ts";
import { currentTruth, parseTide } from "./tide.ts";

export interface PageWrite extends Wish {
  text: string;
  mode?: "append" | "truth" | "create" | "replace";
  tags?: string[];
  private?: boolean;
  /** With `truth`: the timeline's entry, in place of the truth's opening. */
  note?: string;
  /** The day of a timeline entry. Today, unless given. */
  date?: string;
  isOnly?: boolean;
}

const SUMMARY_TOKENS = 80;
const OWNERSHIP = /^(?:project|private|agent)$/i;

export async function plainText(text: string): Promise<string> {
  return (await cleanText(text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"))).text;
}

/** The agent's name, unable to end the comment or the line that holds it. */
function signature({ caller }: Context): string {
  return oneLine(caller.agent).replace(/[<>*[\]]|-(?=-)/g, "_");
}

/** A block that nobody can sign in another's name. */
function signed(context: Context, text: string): string {
  const block = withFenceClosed(
    `${text
      .replace(/<(?=!--\s*(?:appended by|timeline))/gi, "&lt;")
      .replace(/^\n+/, "")
      .trimEnd()}\n`,
  );
  return `<!-- appended by ${signature(context)} at ${isoTime(context.now())} -->\n${block}`;
}

/** Whose page it is comes from the caller, and never from the text. */
export function ownership(
  { caller }: Context,
  properties: Properties,
  project: string | null,
  isPrivate?: boolean,
): Properties {
  const others = Object.entries(properties).filter(([key]) => !OWNERSHIP.test(key));
  return {
    ...Object.fromEntries(others),
    project: project ?? undefined,
    ...(isPrivate && { private: true, agent: caller.agent }),
  };
}

/** A new text that says nothing of whose page it is leaves that as it was. */
function keepingOwner(before: string, text: string): string {
  const [old, given] = [splitFrontMatter(before), splitFrontMatter(text)];
  if (!given.head) return old.head + text;
  const kept = Object.entries(old.properties).filter(
    ([key]) => OWNERSHIP.test(key) && property(given.properties, key.toLowerCase()) === undefined,
  );
  if (kept.length === 0) return text;
  const lines = withFrontMatter(Object.fromEntries(kept), "").replace(/---\n$/, "");
  return lines + text.slice(text.indexOf("\n") + 1);
}

function rewriteOf(
  context: Context,
  write: PageWrite,
  { page, project }: Destination,
  properties: Properties,
): Rewrite {
  const { text, mode = "append" } = write;
  if (mode === "replace") return { how: "replace", text: page ? keepingOwner(page.text, text) : text };
  if (mode === "create") {
    const given = splitFrontMatter(text);
    const merged = ownership(context, { ...properties, ...given.properties }, project, write.private);
    return { how: "create", text: withFrontMatter(merged, given.body) };
  }
  if (mode === "append" && (page?.type ?? write.type) !== "tide") return { how: "append", text: signed(context, text) };
  const opening = fitTokens(oneLine(text), SUMMARY_TOKENS);
  const summary = mode === "append" ? text : (write.note ?? (opening === oneLine(text) ? opening : `${opening}…`));
  const time = write.date ? parseWhen(context, "date", write.date).from : context.now();
  const source = `[Source: ${signature(context)}, haima, ${isoTime(context.now())}]`;
  const entry = { date: dayOf(time, context.config.time_zone), text: `${withFenceClosed(summary.trim())} ${source}` };
  return mode === "append" ? { how: "entry", entry } : { how: "truth", text, agent: signature(context), entry };
}

function requireSuitable({ mode, private: isPrivate }: PageWrite, { page }: Destination): void {
  if (page && mode === "truth" && page.type !== "tide") {
    const next = say("Append to it, give it `type: tide` in its front matter, or choose another name.");
    throw new HaimaError("CONFLICT", say`${pageName(page)} is not a tide, and its text would be lost.`, next);
  }
  if (page && isPrivate && !page.private)
    throw new HaimaError("CONFLICT", say`${pageName(page)} is shared.`, "Choose another name for a private page.");
}

/** Pearl/, Chart/ and Research/ serve every project, so a new page's path may hold another's. */
async function requireVacant({ db }: Context, write: PageWrite, { vault, path, project }: Destination): Promise<void> {
  const rows = (await pageRows(db, { vault, paths: [path] })).filter(({ stamp }) => stamp);
  const [held] = await listHeads(db, EVERYTHING, { ids: rows.map(({ memory }) => memory), states: ANY_STATE });
  // The same page, made a moment ago by another writer, is no obstacle.
  if (!held || (held.state === "active" && held.project === project && (held.private || !write.private))) return;
  if (held.state === "forgotten") {
    const next = say`Choose another name, or have a person run \`haima revise ${held.id} --recover\`.`;
    throw new HaimaError("CONFLICT", say`${pageName({ vault, path })} was forgotten.`, next);
  }
  throw new HaimaError(
    "CONFLICT",
    say`The name ${pageName({ vault, path })} is taken.`,
    "Choose another name, or name that page in full.",
  );
}

/** Appends under a source tag, adds to a tide's timeline, sets its current truth, or writes a whole page. */
export async function writePage(context: Context, given: PageWrite): Promise<EditedPage> {
  await followVaults(context);
  const write = {
    ...given,
    page: await plainText(given.page),
    text: await plainText(given.text),
    note: given.note && (await plainText(given.note)),
    type: given.mode === "truth" ? "tide" : given.type,
  } satisfies PageWrite;
  const destination = await destinationOf(context, write);
  const { vault, path, page, project, title } = destination;
  await requireOpen(context, destination);
  if (!page) await requireVacant(context, write, destination);
  requireSuitable(write, destination);
  const tags = write.tags?.length ? await Promise.all(write.tags.map(plainText)) : undefined;
  const properties = { type: write.type, title, tags, topic: write.topic && (await plainText(write.topic)) };
  const isSettled =
    page && write.mode === "truth" && !write.note && currentTruth(parseTide(page.text)).truth === write.text.trim();
  const rewrite: Rewrite = isSettled ? { how: "keep" } : rewriteOf(context, write, destination, properties);
  const heading = withFrontMatter(ownership(context, properties, project, write.private), `# ${title}\n`);
  const start = write.mode === "create" || write.mode === "replace" ? "" : heading;
  return editPage(context, { vault, path, rewrite, start, isOnly: write.isOnly });
}

export async function correctPage(context: Context, name: string, given: string): Promise<EditedPage> {
  await followVaults(context);
  const page = await requirePage(context, name);
  const { vault, path } = page;
  const before = page.text.replace(/\r\n/g, "\n");
  const text = keepingOwner(before, await plainText(given));
  // Throws for a tide whose timeline was rewritten.
  rewritten(before, { how: "replace", text }, undefined);
  const hunks = hunksBetween(before, text);
  if (!hunks) throw new HaimaError("TOO_LARGE", "Too much of the page was changed at once.", "Edit its file instead.");
  return editPage(context, { vault, path, rewrite: { how: "patch", hunks } });
}

export async function deletePage(context: Context, name: string): Promise<EditedPage> {
  await followVaults(context);
  const { vault, path } = await requirePage(context, name);
  return editPage(context, { vault, path, rewrite: { how: "delete" } });
}
