import { nameKey } from "../../base/text/names.ts";
import { dayOf } from "../../base/text/time.ts";
import { aliasesOf } from "../../knowledge/facts/aliases.ts";
import { lineOf } from "../../knowledge/facts/citing.ts";
import type { Fact } from "../../knowledge/facts/fact.ts";
import { listFacts } from "../../knowledge/facts/sql.ts";
import { holdsAt } from "../../knowledge/facts/validity.ts";
import { editPage } from "../../knowledge/vault/edit.ts";
import { OCEAN } from "../../knowledge/vault/page.ts";
import { pagesNamed } from "../../knowledge/vault/read.ts";
import type { Rewrite } from "../../knowledge/vault/rewrite.ts";
import { currentTruth, parseTide } from "../../knowledge/vault/tide.ts";
import type { Context } from "../../store/runtime/context.ts";

/**
 * Enters a new fact in its subject's tide, if its project has one. In the current truth, sleep replaces only lines
 * of its own, and leaves what people and agents wrote. False when there is no tide, or it has the fact already.
 */
export async function updateTide(context: Context, fact: Fact): Promise<boolean> {
  const { subject, predicate, project } = fact;
  const pages = await pagesNamed(context, subject, { project });
  const page = pages.find((one) => one.type === "tide" && one.vault === OCEAN && one.project === project);
  if (!page || page.text.includes(lineOf(fact))) return false;
  const subjects = (await aliasesOf(context)).keysOf(subject);
  const related = await listFacts(context.db, context.caller, { subjects, predicate: nameKey(predicate), project });
  const closed = related.filter(({ supersededBy }) => supersededBy === fact.id);
  const before = closed.map(({ object, memory }) => `, after ${object}${memory ? ` (${memory})` : ""}`).join("");
  const entry = { date: dayOf(fact.validFrom!, context.config.time_zone), text: `sleep — ${lineOf(fact)}${before}` };
  const { truth, asOf } = currentTruth(parseTide(page.text));
  const kept = truth.split("\n").filter((line) => !closed.some((old) => line === `- ${lineOf(old)}`));
  const text = [...kept, ...(kept.at(-1)?.startsWith("- ") ? [] : [""]), `- ${lineOf(fact)}`].join("\n");
  const isNews = holdsAt(fact, context.now()) && entry.date >= (asOf ?? "");
  const rewrite: Rewrite = isNews
    ? { how: "truth", text, agent: context.caller.agent, entry }
    : { how: "entry", entry };
  await editPage(context, { vault: OCEAN, path: page.path, rewrite });
  return true;
}
