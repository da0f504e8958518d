// What `haima` and `haima/client` both export.
export { type ErrorCode, HaimaError } from "../../base/errors.ts";
export type { Progress } from "../../base/progress.ts";
export type { CallOptions } from "./call-options.ts";
export type { Haima, UserOptions } from "./haima.ts";
export type { InputOf, OperationName, OutputOf } from "./operation-types.ts";
