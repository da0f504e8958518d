import type { Signs } from "./match.ts";

/** From `npm run bench -- fit-lessons`. */
export const WEIGHTS: Signs = {
  base: -1.66,
  cause: 2.05,
  likeness: 0.97,
  lines: 2.95,
  program: 0.78,
  rule: 2.74,
  code: -3.34,
};
