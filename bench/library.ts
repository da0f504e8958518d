// What sleep keeps and wake-up tells, each developer on weights from the others: PATH… [--only ID,…] [--list] [--replay] [--answers FOLDER] [--stores FOLDER]
import { cpSync } from "node:fs";
import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { invoke } from "../src/interfaces/app/invoke.ts";
import { IN_NOTES } from "../src/knowledge/library/entry.ts";
import { listEntries } from "../src/knowledge/library/sql.ts";
import { listMemories } from "../src/memory/memories/sql.ts";
import { providersOf } from "../src/outside/providers/service.ts";
import { EVERYTHING } from "../src/store/records/visibility.ts";
import { WEIGHTS } from "../src/workflows/sleep/weights.ts";
import { answersIn } from "./answers.ts";
import { replay } from "./histories.ts";
import { developersIn, fitWeights } from "./library-fitting.ts";
import { report, rounded, scratchFolder } from "./measure.ts";
import { holds } from "./recall-fitting.ts";
import { withStore } from "./stores.ts";
import type { Haystack } from "./suites.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    list: { type: "boolean" },
    replay: { type: "boolean" },
    answers: { type: "string" },
    stores: { type: "string" },
  },
});

type Counts = Record<string, number>;

/** An entry is right if it cites a message that is labelled as worth keeping. A held one counts for recall alone. */
async function kept(haystack: Haystack): Promise<Counts> {
  const conversations = haystack.conversations!.map((one) => ({
    ...one,
    messages: one.messages.filter(({ speaker }) => speaker !== "tool"),
  }));
  const wanted = new Set(haystack.keep!.map(({ message }) => message));
  const [history, root] = [{ conversations, queries: [] }, scratchFolder()];
  if (values.stores) {
    const mined = join(values.stores, haystack.id!);
    await withStore(history, mined, async () => undefined);
    cpSync(join(mined, "home"), join(root, "home"), { recursive: true });
  }
  return withStore(history, root, async (context) => {
    const asked = { calls: 0, unanswered: 0, tokens: 0 };
    if (values.answers)
      Object.assign(providersOf(context), { llm: answersIn(join(values.answers, haystack.id!), asked) });
    await invoke(context, context.caller, "sleep", {});
    const counts = { right: 0, wrong: 0, unjudged: 0, held: 0 };
    const found = new Set<string>();
    for (const { sources, state, text, strength } of await listEntries(context.db, EVERYTHING, { states: IN_NOTES })) {
      const memories = await listMemories(context.db, EVERYTHING, { ids: sources.map(({ memory }) => memory) });
      const ids = memories.map((memory) => {
        const lines = memory.text.split("\n").filter((line) => line.trim());
        const likeness = (said: string): number =>
          lines.filter((line) => said.includes(line)).length - Math.abs(said.length - memory.text.length) / 1e7;
        const { messages } = conversations.find(({ id }) => id === parse(memory.source!).name)!;
        return messages.reduce((best, one) => (likeness(one.text) > likeness(best.text) ? one : best)).id;
      });
      for (const id of ids.filter((one) => wanted.has(one))) found.add(id);
      const isDoubtful = ids.every((id) => haystack.maybe!.includes(id));
      const verdict = ids.some((id) => wanted.has(id)) ? "right" : isDoubtful ? "unjudged" : "wrong";
      if (state !== "demoted") counts[state === "held" ? "held" : verdict] += 1;
      if (values.list && state !== "held") console.error(`${haystack.id} ${state} ${strength} ${verdict}: ${text}`);
    }
    return { ...counts, found: found.size, wanted: wanted.size, ...(values.answers && asked) };
  });
}

/** The moments at which wake-up alone had handed over what was needed. */
async function told(haystack: Haystack): Promise<Counts> {
  const woken = await replay(haystack, async ({ call }, { messages }) => {
    await call("sleep", {});
    const { text } = (await call("wake_up", {})) as { text: string };
    const needs = haystack.moments!.filter(({ at }) => messages.some(({ id }) => id === at));
    const met = needs.filter((need) => holds(text, need));
    if (values.list) for (const { at, answer } of met) console.error(`${haystack.id} told at ${at}: ${answer[0]}`);
    return { met: met.length, characters: text.length };
  });
  const sum = (name: "met" | "characters"): number => woken.reduce((total, one) => total + one[name], 0);
  return { met: sum("met"), moments: haystack.moments!.length, characters: sum("characters"), wake_ups: woken.length };
}

const developers = developersIn(positionals);
const totals = new Map<string, Counts>();
for (const developer of developers.filter(({ haystack }) => values.only?.split(",").includes(haystack.id!) ?? true)) {
  Object.assign(WEIGHTS, fitWeights(developers.filter((other) => other !== developer)));
  const counts = await (values.replay ? told : kept)(developer.haystack);
  report({ left_out: developer.haystack.id, ...counts });
  const total = totals.get(developer.suite) ?? {};
  for (const [name, count] of Object.entries(counts)) total[name] = (total[name] ?? 0) + count;
  totals.set(developer.suite, total);
}
for (const [suite, { right = 0, wrong = 0, found = 0, wanted = 1, met = 0, moments = 1, ...rest }] of totals) {
  const percent = (part: number, whole: number): number => rounded((100 * part) / whole, 1);
  report(
    values.replay
      ? { suite, by_wake_up: percent(met, moments), wake_up_chars: Math.round(rest.characters! / rest.wake_ups!) }
      : { suite, precision: percent(right, right + wrong), recall: percent(found, wanted) },
  );
}
