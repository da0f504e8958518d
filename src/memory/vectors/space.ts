import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { type CallOptions, type Embedder, Refusal } from "../../outside/providers/types.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { removeGraphFiles } from "./graph.ts";
import { dot } from "./similarity.ts";
import { findSpace, hasVectors, replaceSpace, type Space } from "./sql.ts";

/**
 * Texts about nothing. Models differ in how similar they find unrelated texts, so no fixed threshold suits them all;
 * but a passage that is no nearer to a query than these is no answer. The first also tells one model from another.
 */
const DECOYS = [
  "This is a sentence about nothing in particular.",
  "xkcqz vbnwp jjfrt",
  "zzqx9 wvvk7",
  "asdfghjkl qwertyuiop",
  "florp wibble snargle blix",
  "這句話沒有特別的意思。",
  "魑燚鱻 犇驫麤",
  "ぬゑぽゎ ヰヂュヌ",
  "뷁쀍 꿻똷",
];
const SAME_MODEL = 0.97;

async function embedAll(embedder: Embedder, texts: string[], options: CallOptions): Promise<Float32Array[]> {
  const [first] = await embedder.passages(texts.slice(0, 1), options);
  // A model that refuses a plain sentence is broken, and no passage should be blamed for it.
  if (first instanceof Refusal) throw first;
  const rest = await embedder.passages(texts.slice(1), options);
  return [first!, ...rest.filter((answer) => answer instanceof Float32Array)];
}

export function otherModel({ model }: Space): HaimaError {
  const cause = say`The stored vectors come from another model (${model}).`;
  return new HaimaError("INVALID_CONFIG", cause, "Run `haima reindex` to embed everything with this one.");
}

export async function isSameModel(embedder: Embedder, space: Space, options: CallOptions): Promise<boolean> {
  if (space.model !== embedder.id) return false;
  // A server may put another model behind the same name, and a folder may be overwritten.
  const [probe] = await embedAll(embedder, DECOYS.slice(0, 1), options);
  return probe!.length === space.dimensions && dot(probe!, space.decoys) > SAME_MODEL;
}

/**
 * The store's space for this model. Another model's vectors are dropped only when asked: two processes with different
 * settings would otherwise undo each other's work for ever.
 */
export async function claimSpace(
  { db, config }: Runtime,
  embedder: Embedder,
  { replace, ...options }: { replace?: "other" | "any" } & CallOptions,
): Promise<Space> {
  const held = await findSpace(db);
  if (held && replace !== "any") {
    if (await isSameModel(embedder, held, options)) return held;
    if (!replace && hasVectors(held)) throw otherModel(held);
  }
  const decoys = await embedAll(embedder, DECOYS, options);
  const joined = Float32Array.from(decoys.flatMap((vector) => [...vector]));
  const space = await db.write(async (tx) => {
    if ((await findSpace(tx))?.stamp === held?.stamp) await replaceSpace(tx, embedder.id, decoys[0]!.length, joined);
    return (await findSpace(tx))!;
  });
  if (space.model !== embedder.id) throw otherModel(space);
  if (held) removeGraphFiles(config.home);
  return space;
}

/** The similarity that a passage must exceed to count as related to the query. */
export function noiseFloor(query: Float32Array, { decoys, dimensions }: Space): number {
  let floor = 0;
  for (let offset = 0; offset < decoys.length; offset += dimensions)
    floor = Math.max(floor, dot(query, decoys, offset));
  return floor;
}
