import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import type { Proposal } from "../../knowledge/library/admit.ts";
import { changeEntry, digestOf } from "../../knowledge/library/entries.ts";
import { type Citation, type Entry, EXPERIENCES_FOR_A_PRINCIPLE } from "../../knowledge/library/entry.ts";
import { experiencesOf, sourceOf } from "../../knowledge/library/format.ts";
import { faultOf, groundFaultOf } from "../../knowledge/library/gate.ts";
import { type PersonOf, peopleOf } from "../../knowledge/library/people.ts";
import { listEntries } from "../../knowledge/library/sql.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { writtenUnderLimit } from "../../store/records/log.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { ask, modelOf } from "./ask.ts";
import { GENERALISE, GeneralisedEntry } from "./contract.ts";
import { logRejected, propose } from "./distil.ts";
import type { Findings } from "./findings.ts";
import type { Run } from "./run.ts";

const TRACES_SHOWN = 40;
const PERSONA_LINES = 2;
const EXPERIENCES_FOR_A_PERSONA = 2;
const PROJECTS_FOR_ALL = 2;
const GUIDANCE = ["lesson", "flow", "tool", "habit", "boundary", "experience"];

/** What is drawn from traces rests on one source from each of their occasions. */
function sourcesOf(traces: Entry[]): Citation[] {
  const occasions = groupBy(
    traces.flatMap(({ sources }) => sources),
    ({ occasion }) => occasion,
  );
  return [...occasions.values()].map(([source]) => ({ ...source!, basis: true })).sort((a, b) => a.time - b.time);
}

function drawnFrom(traces: Entry[]): Pick<Proposal, "project" | "general" | "sources" | "strength"> {
  const { project } = traces[0]!;
  return { project, general: project === null, sources: sourcesOf(traces), strength: 1 };
}

/** Guidance that the user has given on three occasions becomes a principle, and gives up its old line. */
async function promoteRepeated(run: Run, traces: Entry[]): Promise<void> {
  for (const trace of traces) {
    if (!GUIDANCE.includes(trace.tag) || experiencesOf(trace) < EXPERIENCES_FOR_A_PRINCIPLE) continue;
    const twins = await listEntries(run.context.db, EVERYTHING, {
      projects: [trace.project],
      digest: digestOf(trace.text),
    });
    if (twins.some(({ tier }) => tier === "principles")) continue;
    const { topic, gist, text } = trace;
    await run.commit(async (tx) => {
      const principle = { tier: "principles", tag: "principle", topic, gist, text, origin: "rule" } as const;
      if (!(await propose(run, tx, { ...principle, ...drawnFrom([trace]) })).accepted) return;
      run.counts.principles += 1;
      await changeEntry(run.context, tx, trace, "demote", { state: "demoted", touched: run.context.now() });
    });
  }
}

function proposalOf(given: unknown, traces: Entry[]): Proposal | string {
  const item = GeneralisedEntry.safeParse(given).data;
  if (!item || item.page === "memory") return "bad format";
  const cited = item.traces.map((n) => traces[n - 1]);
  if (cited.length === 0 || !cited.every((trace) => trace !== undefined)) return "no source";
  const { page: tier, tag, topic, gist, text } = item;
  const proposal: Proposal = { tier, tag, topic, gist, text, origin: "model", ...drawnFrom(cited) };
  if (tier !== "principles" && experiencesOf(proposal) < EXPERIENCES_FOR_A_PERSONA) return "fewer than two experiences";
  return faultOf(proposal) ?? groundFaultOf(proposal, cited.map((trace) => trace.text).join("\n")) ?? proposal;
}

async function generalise(run: Run, scope: string, traces: Entry[], principles: Entry[]): Promise<void> {
  const hash = derivedId(
    "",
    ...sourcesOf(traces)
      .map(({ memory }) => memory)
      .sort(),
  );
  if (run.marks.generalised[scope] === hash || sourcesOf(traces).length < EXPERIENCES_FOR_A_PRINCIPLE) return;
  const shown = traces.slice(-TRACES_SHOWN);
  const occasions = [...new Set(shown.flatMap(({ sources }) => sources.map(({ occasion }) => occasion)))];
  const input = {
    principles: principles.map(({ text }) => text),
    traces: shown.map(({ tag, text, sources }, index) => ({
      n: index + 1,
      tag,
      text,
      experiences: [...new Set(sources.map(({ occasion }) => occasions.indexOf(occasion) + 1))],
    })),
  };
  const answer = run.modelAway ?? (await ask(run.context, GENERALISE, input, run));
  run.hasFailed ||= !("reply" in answer || "isCapped" in answer);
  if ("away" in answer) {
    run.modelAway = answer;
    return run.skip(`${answer.away} ${say("Principles wait for the next deep sleep.")}`);
  }
  if ("unread" in answer) return run.skip(`${answer.unread} ${say("Principles wait for the next deep sleep.")}`);
  await run.commit(async (tx) => {
    const found = "bad" in answer ? [answer.bad] : (answer.reply.entries ?? []).map((item) => proposalOf(item, shown));
    const rejected: Findings["rejected"] = [];
    let personas = 0;
    for (const one of found) {
      if (typeof one === "string") rejected.push({ reason: one, memory: null });
      else if (one.tier !== "principles" && ++personas > PERSONA_LINES)
        rejected.push({ reason: "too many persona lines", memory: null });
      else if ((await propose(run, tx, one)).outcome === "added" && one.tier === "principles")
        run.counts.principles += 1;
    }
    await logRejected(run, tx, rejected);
    if ("reply" in answer) run.marks.generalised[scope] = hash;
  });
}

/** What one person says of themself or of how to work, in the same words in two projects, holds in all. */
async function shareRepeated(run: Run, entries: Entry[], personOf: PersonOf): Promise<void> {
  const { db, config } = run.context;
  const own = entries.filter(({ tier, origin }) => ["user", "agent"].includes(tier) && origin !== "import");
  const isolated = (await listProjects(db)).flatMap(({ name, isolated: is }) => (is ? name : []));
  const alike = groupBy(own, ({ saidBy, text }) => `${personOf(saidBy)} ${digestOf(text)}`);
  for (const group of config.library.share_personas ? alike.values() : []) {
    if (group.length < PROJECTS_FOR_ALL || group.some(({ project }) => project === null)) continue;
    const limited = await writtenUnderLimit(db, group.map(sourceOf));
    const free = group.filter((entry) => !isolated.includes(entry.project!) && !limited.has(sourceOf(entry)));
    if (new Set(free.map(({ project }) => project)).size < PROJECTS_FOR_ALL) continue;
    const { tier, tag, topic, gist, text, strength } = free[0]!;
    const twins = await listEntries(db, EVERYTHING, { projects: [null], digest: digestOf(text) });
    if (twins.some(({ saidBy }) => personOf(saidBy) === personOf(free[0]!.saidBy))) continue;
    const sources = free.map((entry) => entry.sources.findLast(({ basis }) => basis)!).sort((a, b) => a.time - b.time);
    const proposal = { tier, tag, topic, gist, text, strength, sources, project: null, general: true };
    await run.commit((tx) => propose(run, tx, { ...proposal, origin: "rule" }));
  }
}

/** Deep sleep's own work. Each project and each person is asked about apart, so that no reply can mix two. */
export async function drawPrinciples(run: Run): Promise<void> {
  const entries = await listEntries(run.context.db, EVERYTHING, { states: ["indexed", "demoted"] });
  const personOf = await peopleOf(run.context.db, run.context.config);
  await shareRepeated(run, entries, personOf);
  for (const [scope, own] of groupBy(entries, ({ project, saidBy }) => derivedId("", project, personOf(saidBy)))) {
    run.proceed();
    const traces = own.filter(({ tier }) => tier !== "principles");
    await promoteRepeated(run, traces);
    if (!modelOf(run.context) || run.dryRun) continue;
    await generalise(
      run,
      scope,
      traces,
      own.filter(({ tier }) => tier === "principles"),
    );
  }
}
