import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";

/** For an operation with several actions, where each needs its own fields. */
export function required<Input extends { action: string }, Field extends keyof Input & string>(
  input: Input,
  field: Field,
): NonNullable<Input[Field]> {
  const value = input[field];
  if (value !== undefined && value !== null) return value;
  throw new HaimaError("INVALID_INPUT", say`${field}: required.`, say`The action "${input.action}" needs it.`);
}
