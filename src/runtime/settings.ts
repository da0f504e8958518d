import * as z from "zod";
import { unwrap } from "../base/input.ts";
import { generalSettings } from "./settings/general.ts";
import { hostSettings } from "./settings/hosts.ts";
import { knowledgeSettings } from "./settings/knowledge.ts";
import { providerSettings } from "./settings/providers.ts";
import { serverSettings } from "./settings/server.ts";
import { sleepSettings } from "./settings/sleep.ts";
import { vaultSettings } from "./settings/vault.ts";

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
