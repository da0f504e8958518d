import { mempalaceFolder } from "../../outside/sources/stores/mempalace-folder.ts";
import type { Environment } from "../../store/settings/settings.ts";

/** What a flag of mem or MemPalace becomes. */
interface Alias {
  /** haima's name for it. Without this or `variable`, it asks for what haima does anyway, and is dropped. */
  flag?: string;
  variable?: string;
  takesValue?: true;
  values?: Record<string, string>;
}

const DROPPED: Alias = {};
const DROPPED_WITH_VALUE: Alias = { takesValue: true };

const EVERYWHERE: Record<string, Alias> = {
  "--wing": { flag: "--project", takesValue: true },
  "--room": { flag: "--topic", takesValue: true },
  "--palace": { variable: "HAIMA_HOME", takesValue: true },
};

const BY_COMMAND: Record<string, Record<string, Alias>> = {
  search: {
    "--mode": { flag: "--mode", takesValue: true, values: { bm25: "keyword" } },
    "--results": { flag: "--limit", takesValue: true },
    "--query2doc": { flag: "--expand" },
    "--session-ids": { flag: "--source", takesValue: true },
    "--hnsw": DROPPED,
    "--lcache": DROPPED,
    "--per-type": DROPPED,
  },
  mine: {
    "--mode": DROPPED_WITH_VALUE,
    "--extract": DROPPED_WITH_VALUE,
    "--max-chunks-per-file": DROPPED_WITH_VALUE,
    "--redetect-origin": DROPPED,
    "--agent": { variable: "HAIMA_AGENT", takesValue: true },
  },
  reindex: { "--batch": DROPPED_WITH_VALUE, "--hnsw": DROPPED },
  init: { "--yes": DROPPED, "--no-llm": DROPPED, "--lang": DROPPED_WITH_VALUE },
};

/** Commands that go by another name here, given the words that follow them. */
const COMMANDS: Record<string, (rest: string[], environment: Environment) => string[]> = {
  // MemPalace's takes a folder to look for rooms in, which mining does here.
  init: (rest) => ["init", ...rest.filter((word) => word.startsWith("-"))],
  sweep: (rest) => ["mine", ...rest],
  repair: (rest) => ["reindex", ...rest.filter((word) => word !== "--yes")],
  import(rest, environment) {
    const isBare = rest.every((word) => word.startsWith("-"));
    const folder = isBare && (environment.MEMORY_ROOT || mempalaceFolder(environment));
    return folder ? ["import", folder, ...rest] : ["import", ...rest];
  },
};

function own<Value>(table: Record<string, Value> | undefined, key: string | undefined): Value | undefined {
  return table && key !== undefined && Object.hasOwn(table, key) ? table[key] : undefined;
}

/** Rewrites the flags and commands of mem and MemPalace into haima's, and leaves all else alone. */
export function translateCommandLine(
  given: string[],
  variables: Environment,
): { args: string[]; environment: Environment } {
  const environment = { ...variables };
  const waiting = [...given];
  const args: string[] = [];
  let commandAt = -1;
  while (waiting.length > 0 && waiting[0] !== "--") {
    const word = waiting.shift()!;
    const [name, inline] = word.split(/=(.*)/s);
    const command = args[commandAt] === "sweep" ? "mine" : args[commandAt];
    const alias = own(EVERYWHERE, name) ?? own(own(BY_COMMAND, command), name);
    const value = alias?.takesValue ? (inline ?? waiting.shift()) : undefined;
    if (!alias || (alias.takesValue && value === undefined)) {
      if (commandAt < 0 && !word.startsWith("-")) commandAt = args.length;
      args.push(alias?.flag ?? word);
    } else if (alias.variable) Object.assign(environment, { [alias.variable]: value });
    else if (alias.flag && value === undefined) args.push(alias.flag);
    else if (alias.flag) args.push(`${alias.flag}=${own(alias.values, value?.toLowerCase()) ?? value}`);
  }
  args.push(...waiting);
  const renamed = own(COMMANDS, args[commandAt])?.(args.slice(commandAt + 1), environment);
  return { args: renamed ? [...args.slice(0, commandAt), ...renamed] : args, environment };
}
