import type { LinkEnd } from "../model/link.ts";
import type { Context } from "../runtime/context.ts";
import { listFacts } from "../store/facts.ts";
import { listLinks } from "../store/links.ts";
import { amendLink } from "./links.ts";
import { amendFact } from "./write.ts";

const FACTS_A_TRANSACTION = 1_000;

/** For a merge of projects: the facts and links of one go to the other. */
export async function moveFacts(context: Context, from: string, into: string): Promise<void> {
  for (let moved = FACTS_A_TRANSACTION; moved === FACTS_A_TRANSACTION; ) {
    moved = await context.db.write(async (tx) => {
      const facts = await listFacts(tx, null, { project: from, withdrawn: true }, { limit: FACTS_A_TRANSACTION });
      for (const fact of facts) await amendFact(context, tx, fact, "update", { project: into });
      return facts.length;
    });
  }
  const move = (end: LinkEnd): LinkEnd => (end.project === from ? { ...end, project: into } : end);
  await context.db.write(async (tx) => {
    for (const link of await listLinks(tx, null, { project: from, withdrawn: true }))
      await amendLink(context, tx, link, "update", { from: move(link.from), to: move(link.to) });
  });
}
