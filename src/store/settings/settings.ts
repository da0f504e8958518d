import * as z from "zod";
import { unwrap } from "../../base/input.ts";
import { generalSettings } from "./sections/general.ts";
import { hostSettings } from "./sections/hosts.ts";
import { knowledgeSettings } from "./sections/knowledge.ts";
import { providerSettings } from "./sections/providers.ts";
import { serverSettings } from "./sections/server.ts";
import { sleepSettings } from "./sections/sleep.ts";
import { vaultSettings } from "./sections/vault.ts";

/** `config.yaml`. A key's `env` metadata names the variables that override it; `secret` keeps it from being shown. */
export const Settings = z.strictObject({
  ...generalSettings,
  ...serverSettings,
  ...providerSettings,
  ...knowledgeSettings,
  ...vaultSettings,
  ...hostSettings,
  ...sleepSettings,
});

export type Settings = z.output<typeof Settings>;
export type Environment = Record<string, string | undefined>;

export interface Config extends Settings {
  /** The data folder. */
  home: string;
  /** For an end user's store, whose `home` is a folder of its own: its name, and the data folder that it lies in. */
  endUser?: { name: string; dataFolder: string };
  /** The variables that the entry point was given. */
  environment: Environment;
  /** What the file was like when it was read, and what overrides it. */
  loaded: { stamp: string; overrides?: z.input<typeof Settings> };
}

export interface SettingKey {
  path: string[];
  schema: z.ZodType;
  description: string;
  env: string[];
  secret: boolean;
}

export function settingKeys(section: z.ZodObject = Settings, parent: string[] = []): SettingKey[] {
  return Object.entries<z.ZodType>(section.shape).flatMap(([name, schema]) => {
    const inner = unwrap(schema);
    if (inner instanceof z.ZodObject) return settingKeys(inner, [...parent, name]);
    const meta = { ...inner.meta(), ...schema.meta() } as Partial<SettingKey>;
    const { description = "", env = [], secret = false } = meta;
    return [{ path: [...parent, name], schema, description, env, secret }];
  });
}
