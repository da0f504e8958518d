import type { LinkEnd } from "../links/link.ts";
import { amendLink } from "../links/links.ts";
import { listLinks } from "../links/sql.ts";
import type { Context } from "../runtime/context.ts";
import { listFacts } from "./sql.ts";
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
