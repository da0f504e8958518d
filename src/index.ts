import type * as z from "zod";
import type { ProgressListener } from "./base/progress.ts";
import { allOperations, type InputOf, type OperationName, type OutputOf } from "./interfaces/app/operations.ts";
import { connect } from "./interfaces/client/connect.ts";
import { loadConfig } from "./store/settings/load.ts";
import type { Environment, Settings } from "./store/settings/settings.ts";

export { type ErrorCode, HaimaError } from "./base/errors.ts";
export type { Progress } from "./base/progress.ts";
export type { InputOf, OperationName, OutputOf };

/** Any key of `config.yaml`, which it overrides, and these. */
export type MemoryOptions = z.input<typeof Settings> & {
  /** The data folder. Default: `HAIMA_HOME`, else `~/.haima`. */
  home?: string;
  /** Where the project is inferred from, and relative paths start. Default: the working directory. */
  directory?: string;
  /** Default: `process.env`. */
  environment?: Environment;
  /** The clock of a local store, in epoch milliseconds. */
  now?: () => number;
};

export interface CallOptions {
  /** A write repeated with the same id is stored once. */
  requestId?: string;
  onProgress?: ProgressListener;
}

type CamelCase<Name extends string> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelCase<Rest>>}`
  : Name;

type Method<Name extends OperationName> =
  object extends InputOf<Name>
    ? (input?: InputOf<Name>, options?: CallOptions) => Promise<OutputOf<Name>>
    : (input: InputOf<Name>, options?: CallOptions) => Promise<OutputOf<Name>>;

/** One method for each operation: `wake_up` is `wakeUp`. Each rejects with a `HaimaError`. */
export type Haima = { [Name in OperationName as CamelCase<Name>]: Method<Name> } & { close(): Promise<void> };

/** The name that `Haima` had in release 0.1.0. */
export type { Haima as Memory };

/** Opens the local store or, with `url` set, a server. The methods are the same either way. */
export async function openMemory(options: MemoryOptions = {}): Promise<Haima> {
  const { home, directory = process.cwd(), environment = process.env, now, ...settings } = options;
  const config = await loadConfig({ ...environment, ...(home && { HAIMA_HOME: home }) }, settings);
  const { call, close } = connect(config, { directory }, now);
  const methods = allOperations().map(([name]) => [
    name.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase()),
    (input: never, callOptions?: CallOptions) => call(name, input, callOptions),
  ]);
  return { ...Object.fromEntries(methods), close };
}
