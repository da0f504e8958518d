import { HaimaError } from "../../base/errors.ts";
import { normalise, scanTerms } from "../../base/text/analyser.ts";
import type { Query } from "../../base/text/query.ts";
import { ROLES, speakerTerm } from "../../memory/keyword-index/build.ts";
import { indexReaderOf } from "../../memory/keyword-index/reader.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import { countBacklog, embedAtOnce, SMALL_BACKLOG } from "../../memory/vectors/embed.ts";
import { isSameModel, otherModel } from "../../memory/vectors/space.ts";
import { findSpace, hasVectors, type Space, unembedded } from "../../memory/vectors/sql.ts";
import { normalise as toUnitLength } from "../../outside/providers/embedding.ts";
import { Failure } from "../../outside/providers/endpoint.ts";
import type { Embedder } from "../../outside/providers/types.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import { upkeepOf } from "../../store/runtime/upkeep.ts";
import { type KeywordRequest, searchKeywords } from "./by-keyword.ts";
import { mayHold } from "./conditions.ts";
import { forModel } from "./for-model.ts";
import { FUSION, fuse } from "./fusion.ts";
import type { Hit } from "./hit.ts";
import type { Confidence } from "./weak.ts";

/** A server leaves the backlog to its upkeep, but for a few passages, so that a new note is found at once. */
const JUST_WRITTEN = 6;
/** A server may put another model behind the same name at any time. */
const RECHECK_MS = 60_000;
const LONGEST_QUERY = 2_000;
const ROLE_TERMS = new Set([...ROLES].map(speakerTerm));

const lastCheck = defineService(() => ({ stamp: "", time: 0 }));

export interface MeaningRequest extends KeywordRequest {
  withKeywords: boolean;
  /** An imagined answer, whose vector joins the question's. */
  imagined: string | undefined;
}

/** A speaker's name would match every greeting. The preference for that speaker says who is meant. */
function withoutSpeakers({ text, terms }: Query, { speakers }: PassageTable): string {
  const isName = (term: number): boolean => speakers.has(term) && !ROLE_TERMS.has(term);
  const named = terms.filter(({ term, isContent }) => isContent && isName(term));
  if (
    named.length === 0 ||
    !terms.some(({ term, kind, isContent }) => isContent && kind !== "character" && !isName(term))
  )
    return text;
  const normal = normalise(text);
  let rest = "";
  let from = 0;
  scanTerms(normal, (term, _kind, start, end) => {
    if (start < from || !named.some((name) => name.term === term)) return;
    rest += normal.slice(from, start);
    from = end;
  });
  return (rest + normal.slice(from)).replace(/(?<=^| )['’]s\b/g, "").replace(/ +/g, " ");
}

/** The texts that stand for a query. Of a conversation: what was said, without who said it, and its last turn again. */
function viewsOf(query: Query, table: PassageTable): Promise<string[]> {
  const views = query.talk ? [query, { text: query.talk.latest }] : [{ text: withoutSpeakers(query, table) }];
  return Promise.all(views.map((view) => forModel(view, LONGEST_QUERY)));
}

async function embedTogether(embedder: Embedder, texts: string[]): Promise<Float32Array> {
  const vectors = await Promise.all(texts.map((text) => embedder.query(text)));
  const sum = vectors.reduce((total, vector) => total.map((value, i) => value + vector[i]!));
  return toUnitLength(sum) ?? vectors[0]!;
}

async function requireSameModel(context: Context, embedder: Embedder, space: Space): Promise<void> {
  const check = lastCheck(context);
  const stamp = `${space.stamp} ${embedder.id}`;
  if (check.stamp === stamp && context.now() - check.time < RECHECK_MS) return;
  if (!(await isSameModel(embedder, space, { hurried: true }))) throw otherModel(space);
  Object.assign(check, { stamp, time: context.now() });
}

/** The store's vectors, once they are known to be this model's, and how many passages still have none. */
async function readySpace(context: Context, embedder: Embedder): Promise<{ space: Space; waiting: number }> {
  const { db } = context;
  let space = await findSpace(db);
  const isFilled = hasVectors(space);
  if (isFilled) await requireSameModel(context, embedder, space!);
  const most = context.caller.roots && upkeepOf(context).isOn ? JUST_WRITTEN : SMALL_BACKLOG;
  const backlog = await unembedded(db, most + 1);
  // A search does not wait for another writer, and new passages that fail do not spoil the old ones' vectors.
  if (backlog.length > 0 && backlog.length <= most && (await db.tryWrite(async () => undefined))) {
    await embedAtOnce(context, embedder, { hurried: true }).catch((error) => {
      if (!(isFilled && error instanceof Failure && error.status)) throw error;
    });
    space = await findSpace(db);
  }
  if (space?.model !== embedder.id) {
    throw new HaimaError(
      "PROVIDER_MISSING",
      "Nothing is embedded yet.",
      "Run `haima reindex`, or wait for the backlog in `status`.",
    );
  }
  return { space, waiting: backlog.length > 0 ? await countBacklog(context, embedder) : 0 };
}

/** Throws when the model cannot be used. `waiting` passages could be found only by their words. */
export async function searchMeaning(
  context: Context,
  embedder: Embedder,
  request: MeaningRequest,
): Promise<{ hits: Hit[]; waiting: number; confidence?: Confidence }> {
  const { condition } = request.query;
  const { table, admits } = await indexReaderOf(context).read(async (snapshot) => ({
    table: snapshot.table,
    // Beside keywords there is no need: they find whatever meets the condition.
    admits: condition && !request.withKeywords ? await mayHold(snapshot, condition) : undefined,
  }));
  if (table.passages === 0) return { hits: [], waiting: 0 };
  const { space, waiting } = await readySpace(context, embedder);
  const views = await Promise.all([request.query, ...(request.also ?? [])].map((query) => viewsOf(query, table)));
  const vector = await embedTogether(embedder, views.flat().concat(request.imagined ?? []));
  if (vector.length !== space.dimensions) throw otherModel(space);
  const deep = { ...request, limit: Math.max(request.limit, FUSION.depth), budget: undefined };
  const words = request.withKeywords ? await searchKeywords(context, deep) : undefined;
  const { hits, nearness } = await fuse(context, {
    ...deep,
    vector,
    space,
    table,
    keywordHits: words?.hits.slice(0, deep.limit),
    admits,
  });
  const confidence = words && { ...words.confidence, isWeak: words.confidence.isWeak && nearness < FUSION.sure };
  return { hits, waiting, confidence };
}
