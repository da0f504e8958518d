import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { oceanOf } from "../../knowledge/vault/vaults.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { SettingsCheck } from "../../store/settings/save.ts";
import type { Config } from "../../store/settings/settings.ts";
import { nextNight } from "../sleep/schedule.ts";
import { requireWithinReach } from "./reach.ts";

/** What is checked and done before new settings are saved. Without a `caller`, the change is made on this machine. */
export function beforeSaving(config: Config, caller?: Caller): SettingsCheck {
  return async (before, after) => {
    if (caller?.roots) await requireWithinReach(config, caller.roots, before, after);
    if (before.sleep.cron !== after.sleep.cron) nextNight({ ...config, ...after }, Date.now());
    const [from, to] = [before, after].map((settings) => oceanOf({ ...config, ...settings }).root) as [string, string];
    if (JSON.stringify(before.vault) !== JSON.stringify(after.vault))
      (await import("../../knowledge/vault/manage.ts")).requireOwnFolder({ ...config, ...after });
    if (from === to || !existsSync(from)) return;
    // The pages come along. Nothing in either folder is replaced or removed.
    await cp(from, to, { recursive: true, force: false, preserveTimestamps: true }).catch((error) => {
      throw new HaimaError(
        "INVALID_CONFIG",
        say`vault.path: the pages cannot be copied: ${messageOf(error)}.`,
        "Choose another folder.",
      );
    });
  };
}
