import * as z from "zod";
import { ERROR_CODES } from "../src/base/errors.ts";
import { unwrap } from "../src/base/input.ts";
import * as library from "../src/index.ts";
import { allOperations } from "../src/interfaces/app/operations.ts";
import { createApp } from "../src/interfaces/http/app.ts";
import { TOOL_SET_NAMES, toolsOf } from "../src/interfaces/mcp/sets.ts";
import { Settings, settingKeys } from "../src/store/settings/settings.ts";
import { allCommands } from "./reference.ts";

function fieldsOf(schema: z.ZodType, path: string, isInput: boolean): string[] {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodArray) return fieldsOf(inner.element as z.ZodType, path, isInput);
  if (inner instanceof z.ZodEnum) return isInput ? inner.options.map((option) => `${path}=${option}`) : [];
  if (!(inner instanceof z.ZodObject)) return [];
  return Object.entries<z.ZodType>(inner.shape).flatMap(([name, field]) => [
    `${path}.${name}${isInput && field.isOptional() ? "?" : ""}`,
    ...fieldsOf(field, `${path}.${name}`, isInput),
  ]);
}

/** One line for each thing that a program may rely on. An input that may be left out ends in `?`. */
export async function publicApi(): Promise<string[]> {
  const { routes } = createApp({ runtime: { config: Settings.parse({}) } } as never);
  const lines = [
    ...Object.keys(library).map((name) => `export ${name}`),
    ...ERROR_CODES.map((code) => `error ${code}`),
    ...routes.filter(({ path }) => path !== "/*").map(({ method, path }) => `route ${method} ${path}`),
    ...settingKeys().flatMap(({ path, env }) => [
      `setting ${path.join(".")}`,
      ...env.map((name) => `variable ${name}`),
    ]),
    ...allCommands().flatMap(([path, { options, registeredArguments }]) => [
      `command ${path}`,
      ...registeredArguments.map((argument, index) => `command ${path} ${index + 1}:${argument.name()}`),
      ...options.map(({ long }) => `command ${path} ${long}`),
    ]),
    ...allOperations().flatMap(([name, { input, output }]) => [
      `operation ${name}`,
      ...fieldsOf(input, `input ${name}`, true),
      ...fieldsOf(output, `output ${name}`, false),
    ]),
  ];
  for (const set of TOOL_SET_NAMES) {
    for (const { name, inputSchema } of await toolsOf([set])) {
      lines.push(
        `tool ${set} ${name}`,
        ...Object.keys(inputSchema.properties ?? {}).map((field) => `tool ${set} ${name}.${field}`),
      );
    }
  }
  return [...new Set(lines)].sort();
}
