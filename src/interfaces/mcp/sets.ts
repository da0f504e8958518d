import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { OperationName } from "../app/operations.ts";
import type { Tool } from "../client/tool.ts";
import { COMPATIBLE_SETS } from "../compat/sets.ts";
import { ownTools } from "./own-tools.ts";

const AGENT_TOOLS: OperationName[] = ["register_agent", "agents", "working_state"];

const SETS: Record<string, () => Tool[] | Promise<Tool[]>> = {
  default: ownTools,
  agents: () => ownTools(AGENT_TOOLS),
  ...COMPATIBLE_SETS,
};

export const TOOL_SET_NAMES: string[] = [...Object.keys(SETS), "read-only"];

/** The tools of the named sets together. `read-only` keeps those that do not write, of the default set if it stands alone. */
export async function toolsOf(names: string[]): Promise<Tool[]> {
  const unknown = names.find((name) => !TOOL_SET_NAMES.includes(name));
  if (unknown)
    throw new HaimaError(
      "INVALID_INPUT",
      say`There is no tool set "${unknown}".`,
      say`The sets are: ${TOOL_SET_NAMES.join(", ")}.`,
    );
  const sets = [...new Set(names)].filter((name) => name !== "read-only");
  const tools = (await Promise.all((sets.length > 0 ? sets : ["default"]).map((name) => SETS[name]!()))).flat();
  const twice = tools.find((tool) => tools.some((other) => other !== tool && other.name === tool.name));
  if (twice)
    throw new HaimaError(
      "INVALID_INPUT",
      say`Two of these sets have a tool called ${twice.name}.`,
      "Choose one of them.",
    );
  return names.includes("read-only") ? tools.filter((tool) => tool.effect === "reads") : tools;
}
