import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { unwrap } from "../../base/input.ts";
import type { Context } from "../../store/runtime/context.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { configPath } from "../../store/settings/home.ts";
import { readConfigText } from "../../store/settings/load.ts";
import { saveConfigText } from "../../store/settings/save.ts";
import { settingKeys } from "../../store/settings/settings.ts";
import { beforeSaving } from "./consequences.ts";

const LONGEST_FILE = 200_000;

function choices(): Record<string, string[]> {
  const lists = settingKeys().flatMap(({ path, schema }) => {
    const list = unwrap(schema);
    if (!(list instanceof z.ZodArray && list.element instanceof z.ZodEnum)) return [];
    return [[path.join("."), list.element.options.map(String)]];
  });
  return Object.fromEntries(lists);
}

async function save(context: Context, text: string, version: string | undefined): Promise<void> {
  const { mask, unmask } = await import("./masking.ts");
  const { home } = context.config;
  const current = readConfigText(home);
  const whole = unmask(text, mask(current).secrets);
  if (whole === current) return;
  if (version !== derivedId("v", current)) {
    throw new HaimaError("CONFLICT", "The file has changed since it was read.", "Read it again, and redo the edit.");
  }
  if (whole === undefined) {
    throw new HaimaError("INVALID_INPUT", "text: a hidden value has left its key.", "Put it back, or type the value.");
  }
  await saveConfigText(home, whole, beforeSaving(context.config, context.caller));
}

export const settingsFile = defineOperation({
  summary: "Read or replace config.yaml, with its secrets hidden",
  internal: true,
  access: "owner",
  input: z.strictObject({
    text: z.string().max(LONGEST_FILE).optional().describe("The new file. A placeholder keeps its secret"),
    version: z.string().optional().describe("Of the file that was edited"),
  }),
  output: z.object({
    path: z.string(),
    text: z.string(),
    version: z.string(),
    choices: z.record(z.string(), z.array(z.string())).describe("For each setting that is a list of fixed names"),
  }),
  async run({ text, version }, context) {
    const { home } = context.config;
    if (text !== undefined) await save(context, text, version);
    const { mask } = await import("./masking.ts");
    const saved = readConfigText(home);
    return { path: configPath(home), text: mask(saved).text, version: derivedId("v", saved), choices: choices() };
  },
  render: ({ text }) => text,
});
