import type { Signs } from "./match.ts";

/** From `npm run bench -- fit-lessons`. */
export const WEIGHTS: Signs = {
  base: -3,
  cause: 2.5,
  likeness: 3,
  program: 0.6,
  rule: 3,
  anchors: 2,
  strangers: -2,
  code: -1,
  proven: 0.5,
  misses: -1,
};
