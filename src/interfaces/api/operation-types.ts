// The package ships these types spelt out, with a comment on each method and field: see scripts/types.ts.
import type * as z from "zod";
import type { Settings } from "../../store/settings/settings.ts";
import type { InputOf, OperationName, OutputOf } from "../app/operations.ts";
import type { CallOptions } from "./call-options.ts";

export type { InputOf, OperationName, OutputOf };
export type SettingsInput = z.input<typeof Settings>;

type CamelCase<Name extends string> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelCase<Rest>>}`
  : Name;

type Method<Name extends OperationName> =
  object extends InputOf<Name>
    ? (input?: InputOf<Name>, options?: CallOptions) => Promise<OutputOf<Name>>
    : (input: InputOf<Name>, options?: CallOptions) => Promise<OutputOf<Name>>;

export type Methods = { [Name in OperationName as CamelCase<Name>]: Method<Name> };
