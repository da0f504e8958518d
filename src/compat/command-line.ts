import type { Environment } from "../model/config.ts";

export function translateCommandLine(
  args: string[],
  environment: Environment,
): { args: string[]; environment: Environment } {
  return { args, environment };
}
