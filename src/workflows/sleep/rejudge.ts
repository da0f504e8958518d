// An earlier release kept lines that today's gate would not, and told them in every project.
import { inChunks } from "../../base/group-by.ts";
import { plain } from "../../base/text/cues.ts";
import { nameKey } from "../../base/text/names.ts";
import { DRAWN_BY } from "../../knowledge/facts/drawn.ts";
import { factTable } from "../../knowledge/facts/table.ts";
import { changeEntry } from "../../knowledge/library/entries.ts";
import { sourceOf } from "../../knowledge/library/format.ts";
import { standsAlone } from "../../knowledge/library/gate.ts";
import { listEntries } from "../../knowledge/library/sql.ts";
import { shortName } from "../../knowledge/library/words.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import type { Db } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";
import { selectRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendOne } from "../../store/records/write.ts";
import { claimsIn } from "./claims.ts";
import { EVERYWHERE } from "./cues.ts";
import { CONFIDENCE } from "./facts.ts";
import type { Run } from "./run.ts";
import { unweighedEntries } from "./sql.ts";
import { statementsIn } from "./statements.ts";

const A_CHECKPOINT = 50;

async function rejudgeEntry(run: Run, tx: Db, id: string): Promise<void> {
  const [entry] = await listEntries(tx, EVERYTHING, { ids: [id] });
  const [source] = entry ? await listMemories(tx, EVERYTHING, { ids: [sourceOf(entry)] }) : [];
  if (!entry || !source) return;
  const same = statementsIn({ text: source.text }).find(
    ({ text }) => entry.text.includes(text) || text.includes(entry.text),
  );
  const isSure = standsAlone(entry.text) && (entry.origin === "model" || Boolean(same?.isSure));
  const isLeaked = entry.project === null && source.project !== null && !EVERYWHERE.test(plain(source.text));
  await changeEntry(run.context, tx, entry, "review", {
    strength: same?.strength ?? 0,
    ...(!isSure && { state: "held", doubt: "unsure" }),
    ...(isLeaked && { project: source.project }),
  });
  if (isSure) return;
  run.counts.held += 1;
  run.show("hold for review", entry.text, source.id);
}

async function rejudgeFacts(run: Run, tx: Db): Promise<void> {
  const drawn = sql`t.agent = ${DRAWN_BY} and t.state = 'active' and t.valid_to is null and t.memory is not null`;
  for (const fact of await selectRecords(tx, factTable, drawn)) {
    if (fact.confidence !== CONFIDENCE.rule) continue;
    const [source] = await listMemories(tx, EVERYTHING, { ids: [fact.memory!] });
    const claims = source && claimsIn(source.text, source.project && shortName(source.project));
    if (!claims || claims.some(({ predicate }) => nameKey(predicate) === nameKey(fact.predicate))) continue;
    await amendOne(run.context, tx, factTable, fact, "retract", { state: "withdrawn" });
    run.counts.facts_closed += 1;
  }
}

/** Holds such entries for review and retracts such facts, in a batch that can be undone. What a person approved stays. */
export async function rejudge(run: Run): Promise<void> {
  if (run.marks.isRejudged) return;
  for (const ids of inChunks(await unweighedEntries(run.context.db), A_CHECKPOINT)) {
    run.proceed();
    await run.commit(async (tx) => {
      for (const id of ids) await rejudgeEntry(run, tx, id);
    });
  }
  await run.commit((tx) => rejudgeFacts(run, tx));
  run.marks.isRejudged = !run.dryRun;
}
