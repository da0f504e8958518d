import { asHaimaError, HaimaError } from "../model/errors.ts";
import { normalise as toUnitLength } from "../providers/embedding.ts";
import type { Embedder } from "../providers/types.ts";
import { type Context, defineService } from "../runtime/context.ts";
import { countPassages } from "../store/passages.ts";
import { findSpace, type Space, unembedded } from "../store/vectors.ts";
import { normalise, scanTerms } from "../text/analyser.ts";
import type { Query } from "../text/query.ts";
import { FUSION, fuse } from "./fusion.ts";
import type { Hit } from "./hit.ts";
import { type KeywordRequest, searchKeywords } from "./keyword.ts";
import { ROLES, speakerTerm } from "./keywords/build.ts";
import { indexReaderOf } from "./keywords/reader.ts";
import type { PassageTable } from "./keywords/table.ts";
import { embedAtOnce, SMALL_BACKLOG } from "./vectors/embed.ts";
import { isSameModel, otherModel } from "./vectors/space.ts";

/** After a failure, searches leave the model alone for this long, so that each does not wait for it again. */
const REST_MS = 15_000;
const LONGEST_QUERY = 2_000;
const ROLE_TERMS = new Set([...ROLES].map(speakerTerm));

const modelState = defineService((): { failure?: { error: HaimaError; time: number }; checked?: string } => ({}));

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
function viewsOf(query: Query, table: PassageTable): string[] {
  if (!query.talk) return [withoutSpeakers(query, table).slice(0, LONGEST_QUERY)];
  return [query.talk.said.slice(-LONGEST_QUERY), query.talk.latest.slice(0, LONGEST_QUERY)];
}

async function embedTogether(embedder: Embedder, texts: string[]): Promise<Float32Array> {
  const vectors = await Promise.all(texts.map((text) => embedder.query(text)));
  const sum = vectors.reduce((total, vector) => total.map((value, i) => value + vector[i]!));
  return toUnitLength(sum) ?? vectors[0]!;
}

/** The store's vectors, once they are known to be this model's, and how many passages still have none. */
async function readySpace(context: Context, embedder: Embedder): Promise<{ space: Space; waiting: number }> {
  const { db } = context;
  const state = modelState(context);
  let space = await findSpace(db);
  if (space && space.last > 0 && state.checked !== space.stamp) {
    if (!(await isSameModel(embedder, space, { hurried: true }))) throw otherModel(space);
    state.checked = space.stamp;
  }
  const backlog = await unembedded(db, space?.last ?? 0, SMALL_BACKLOG + 1);
  if (backlog.length > 0 && backlog.length <= SMALL_BACKLOG) {
    await embedAtOnce(context, embedder, { hurried: true });
    space = await findSpace(db);
  }
  if (space?.model !== embedder.id) {
    throw new HaimaError(
      "PROVIDER_MISSING",
      "Nothing is embedded yet.",
      "Run `haima reindex`, or wait for the backlog in `status`.",
    );
  }
  return { space, waiting: backlog.length > 0 ? await countPassages(db, space.last + 1) : 0 };
}

/** Throws when the model cannot be used. `waiting` passages could be found only by their words. */
export async function searchMeaning(
  context: Context,
  embedder: Embedder,
  request: MeaningRequest,
): Promise<{ hits: Hit[]; waiting: number }> {
  const state = modelState(context);
  if (state.failure && context.now() - state.failure.time < REST_MS) throw state.failure.error;
  const table = await indexReaderOf(context).read(async (snapshot) => snapshot.table);
  if (table.passages === 0) return { hits: [], waiting: 0 };
  try {
    const { space, waiting } = await readySpace(context, embedder);
    const vector = await embedTogether(embedder, viewsOf(request.query, table).concat(request.imagined ?? []));
    if (vector.length !== space.dimensions) throw otherModel(space);
    const deep = { ...request, limit: Math.max(request.limit, FUSION.depth), budget: undefined };
    const keywordHits = request.withKeywords ? await searchKeywords(context, deep) : undefined;
    return { hits: await fuse(context, { ...deep, vector, space, table, keywordHits }), waiting };
  } catch (thrown) {
    const error = asHaimaError(thrown);
    if (error.code === "PROVIDER_FAILED") state.failure = { error, time: context.now() };
    throw error;
  }
}
