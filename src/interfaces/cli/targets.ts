import { allOperations } from "../app/operations.ts";
import { LOCAL_COMMANDS } from "./commands/index.ts";
import type { Target } from "./program.ts";

export const ALL_TARGETS: Target[] = [
  ...allOperations().map(([name, described]) => ({ name, described })),
  ...LOCAL_COMMANDS.map((described) => ({ name: undefined, described })),
];
