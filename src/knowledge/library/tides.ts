import { groupBy } from "../../base/group-by.ts";
import { nameKey } from "../../base/text/names.ts";
import { dayOf } from "../../base/text/time.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { aliasesOf } from "../facts/aliases.ts";
import { lineOf } from "../facts/citing.ts";
import { DRAWN_BY } from "../facts/drawn.ts";
import type { Fact } from "../facts/fact.ts";
import { listFacts } from "../facts/sql.ts";
import { holdsAt } from "../facts/validity.ts";
import { editPage } from "../vault/edit.ts";
import { OCEAN, type Page } from "../vault/page.ts";
import { pagesNamed } from "../vault/read.ts";
import { hunksBetween } from "../vault/rewrite.ts";
import { currentTruth, parseTide, withEntry, withTruth } from "../vault/tide.ts";

function withLine(truth: string, fact: Fact): string {
  const lines = truth.split("\n");
  return [...lines, ...(lines.at(-1)?.startsWith("- ") ? [] : [""]), `- ${lineOf(fact)}`].join("\n");
}

/** Without sleep's lines for facts that were taken back, and without the truth's lines for those that have ended. */
function struck(text: string, fallen: Fact[], ended: Fact[]): string {
  const isGone = (line: string): boolean =>
    fallen.some((fact) => line.startsWith("- ") && line.includes(`sleep — ${lineOf(fact)}`)) ||
    [...fallen, ...ended].some((fact) => line === `- ${lineOf(fact)}`);
  const kept = text.split("\n").filter((line) => !isGone(line.trimEnd()));
  return fallen.reduce(
    (rest, { object, memory }) => rest.replaceAll(`, after ${object} (${memory})`, ""),
    kept.join("\n"),
  );
}

/** In the current truth, sleep changes only lines of its own, and leaves what people and agents wrote. */
async function rewritten(context: Context, page: Page, changed: Fact[]): Promise<string> {
  const { db, caller, config } = context;
  const filter = { subjects: (await aliasesOf(context)).keysOf(changed[0]!.subject), project: page.project };
  const told = await listFacts(db, caller, filter, { order: "timeline" });
  const fallen = changed.filter(({ id }) => !told.some((fact) => fact.id === id));
  const holds = (fact: Fact): boolean => holdsAt(fact, context.now());
  let text = struck(
    page.text.replaceAll("\r\n", "\n"),
    fallen,
    told.filter((fact) => !holds(fact)),
  );
  for (const fact of told.filter(({ agent, memory }) => agent === DRAWN_BY && memory)) {
    const date = dayOf(fact.validFrom ?? fact.recordedAt, config.time_zone);
    const { truth, asOf } = currentTruth(parseTide(text));
    const isNew = !text.includes(lineOf(fact)) && changed.some(({ id }) => id === fact.id);
    const isBack = fallen.some((one) => one.predicate === fact.predicate && page.text.includes(`\n- ${lineOf(one)}`));
    if (holds(fact) && !truth.includes(lineOf(fact)) && (isBack || (isNew && date >= (asOf ?? ""))))
      text = withTruth(text, withLine(truth, fact), date > (asOf ?? "") ? date : asOf!, DRAWN_BY);
    if (!isNew) continue;
    const closed = told.filter(({ supersededBy }) => supersededBy === fact.id);
    const before = closed.map(({ object, memory }) => `, after ${object}${memory ? ` (${memory})` : ""}`).join("");
    text = withEntry(text, { date, text: `sleep — ${lineOf(fact)}${before}` });
  }
  return text;
}

/** Brings the tides of their subjects in line with the facts that sleep drew from these memories. Returns how many changed. */
export async function followTides(sleeper: Context, memories: string[]): Promise<number> {
  const facts = await listFacts(sleeper.db, EVERYTHING, { memories, withdrawn: true });
  const drawn = facts.filter(({ agent }) => agent === DRAWN_BY);
  let count = 0;
  for (const own of groupBy(drawn, ({ project, subject }) => `${project} ${nameKey(subject)}`).values()) {
    const { subject, project } = own[0]!;
    const context = { ...sleeper, caller: { ...sleeper.caller, place: { project: project ?? undefined } } };
    const pages = await pagesNamed(context, subject, { project });
    const page = pages.find((one) => one.type === "tide" && one.vault === OCEAN && one.project === project);
    const hunks = page && hunksBetween(page.text.replaceAll("\r\n", "\n"), await rewritten(context, page, own));
    if (!hunks?.length) continue;
    await editPage(context, { vault: OCEAN, path: page!.path, rewrite: { how: "patch", hunks } });
    count += 1;
  }
  return count;
}
