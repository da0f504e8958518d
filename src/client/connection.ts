import type { Caller } from "../model/caller.ts";
import type { InputOf, OperationName, OutputOf } from "../operations/index.ts";
import type { RequestOptions } from "../runtime/context.ts";

export type Call = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: RequestOptions,
) => Promise<OutputOf<Name>>;

/** Carries an operation to the store, in this process or on a server. */
export interface Transport {
  send(caller: Caller, name: string, input: unknown, options?: RequestOptions): Promise<unknown>;
  close(): Promise<void>;
}
