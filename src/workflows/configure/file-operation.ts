import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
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

const Input = z.strictObject({
  text: z.string().max(LONGEST_FILE).optional().describe("The new file. A placeholder keeps its secret"),
  base: z.string().max(LONGEST_FILE).optional().describe("The file as it was shown. What changed since then is kept"),
  overwrite: z.boolean().optional().describe("Where both changed a setting, `text` wins"),
});

async function save(
  context: Context,
  text: string,
  { base = "", overwrite = false }: z.output<typeof Input>,
): Promise<void> {
  const [{ mask, unmask }, { rebased }] = await Promise.all([import("./masking.ts"), import("./rebase.ts")]);
  const { home } = context.config;
  const current = readConfigText(home);
  const shown = mask(current);
  const whole = unmask(rebased(text, base, shown.text, overwrite), shown.secrets);
  if (whole === undefined)
    throw new HaimaError("INVALID_INPUT", "A hidden value has left its key.", "Put it back, or type the value.");
  if (whole !== current) await saveConfigText(home, whole, beforeSaving(context.config, context.caller));
}

export const settingsFile = defineOperation({
  summary: "Read or replace config.yaml, with its secrets hidden",
  internal: true,
  access: "owner",
  input: Input,
  output: z.object({
    path: z.string(),
    text: z.string(),
    choices: z.record(z.string(), z.array(z.string())).describe("For each setting that is a list of fixed names"),
  }),
  async run(input, context) {
    const { home } = context.config;
    if (input.text !== undefined) await save(context, input.text, input);
    const { mask } = await import("./masking.ts");
    return { path: configPath(home), text: mask(readConfigText(home)).text, choices: choices() };
  },
  render: ({ text }) => text,
});
