import * as z from "zod";
import type { Caller } from "../../store/runtime/caller.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { configPath } from "../../store/settings/home.ts";
import { loadConfig, valueAt } from "../../store/settings/load.ts";
import { requireSetting, saveSettings } from "../../store/settings/save.ts";
import type { Config } from "../../store/settings/settings.ts";
import { settingKeys } from "../../store/settings/settings.ts";
import { beforeSaving } from "./consequences.ts";

export const HIDDEN = "(hidden)";
/** These describe the client, so they are set on its machine even when a server holds the store. */
const CLIENT_KEYS = /^(?:url|token|agent|project|time_zone|mine\.|capture\.|recall\.)/;

const Input = z.strictObject({
  key: z.string().optional().describe("Such as mine.max_mb; without one, all are listed"),
  value: z.unknown().optional().describe("The new value; a list as JSON"),
  unset: z.boolean().optional().describe("Go back to the default"),
});

const Output = z.object({
  path: z.string().describe("The settings file"),
  settings: z
    .array(
      z.object({
        key: z.string().describe("Its name"),
        value: z.unknown().describe("What is in force, with secrets masked"),
        description: z.string().describe("What it does"),
        variable: z.string().optional().describe("Set, and overriding the file"),
      }),
    )
    .describe("Those that were asked for"),
});

async function configure(
  { key, value, unset }: z.output<typeof Input>,
  config: Config,
  caller?: Caller,
): Promise<z.output<typeof Output>> {
  const { home, environment } = config;
  if (key && (unset || value !== undefined))
    await saveSettings(home, { [key]: unset ? undefined : value }, beforeSaving(config, caller));
  const current = await loadConfig(environment);
  const settings = (key ? [requireSetting(key)] : settingKeys()).map(({ path, description, env, secret }) => {
    const held = valueAt(current, path) ?? null;
    const variable = env.find((name) => environment[name]);
    return {
      key: path.join("."),
      value: secret && held !== null ? HIDDEN : held,
      description,
      ...(variable && { variable }),
    };
  });
  return { path: configPath(home), settings };
}

export const config = defineOperation({
  summary: "Show or change settings; keys and tokens are never shown",
  access: "owner",
  input: Input,
  output: Output,
  commands: [{ path: "config", args: ["key", "value"], example: "mine.max_mb 200" }],
  run: (input, context) => configure(input, context.config, context.caller),
  // Needing no store, it can still mend a wrong `database_url` or `url`.
  onClient: (input, client) =>
    client.isRemote && !CLIENT_KEYS.test(input.key ?? "") ? undefined : configure(input, client.config),
  render: ({ settings }) =>
    settings
      .map(({ key, value, variable }) =>
        `${key}: ${value === null ? "" : typeof value === "string" ? value : JSON.stringify(value)}${variable ? ` (from ${variable})` : ""}`.trimEnd(),
      )
      .join("\n"),
});
