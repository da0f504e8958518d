import type { Caller } from "../../store/runtime/caller.ts";
import type { RequestOptions } from "../../store/runtime/context.ts";
import type { InputOf, OperationName, OutputOf } from "../app/operations.ts";

export type Call = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  /** `connection` names one of several conversations that share a caller. Only the server has such callers. */
  options?: RequestOptions & { connection?: string },
) => Promise<OutputOf<Name>>;

/** Carries an operation to the store, in this process or on a server. */
export interface Transport {
  send(caller: Caller, name: string, input: unknown, options?: RequestOptions): Promise<unknown>;
  close(): Promise<void>;
}
