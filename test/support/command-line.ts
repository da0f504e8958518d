import { createProgram } from "../../src/interfaces/cli/program.ts";
import { ALL_TARGETS } from "../../src/interfaces/cli/targets.ts";
import { translateCommandLine } from "../../src/interfaces/compat/command-line.ts";
import { inputFor } from "../../src/store/runtime/operation.ts";

const WITH_A_STORE_TO_IMPORT = { MEMORY_ROOT: "library" };

/** Why haima would refuse each of these command lines, which are parsed and checked but not run. */
export async function refusalsOf(lines) {
  const refusals = [];
  for (const line of lines) {
    const words = line.match(/"[^"]*"|'[^']*'|\S+/g).map((word) => word.replace(/^["']|["']$/g, ""));
    const program = createProgram(ALL_TARGETS, async ({ described }, input) => void inputFor(described, input));
    await program
      .parseAsync(translateCommandLine(words, WITH_A_STORE_TO_IMPORT).args, { from: "user" })
      .catch(({ message }) => refusals.push(`${line}: ${message}`));
  }
  return refusals;
}
