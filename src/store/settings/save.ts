import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { configPath } from "./home.ts";
import { createHome, parseSettings, readConfigText, valueAt } from "./load.ts";
import type { Settings } from "./settings.ts";
import { type SettingKey, settingKeys } from "./settings.ts";

const NEXT = "Nothing was changed. `haima config` lists the keys.";

export function requireSetting(name: string): SettingKey {
  const key = settingKeys().find(({ path }) => path.join(".") === name);
  if (!key)
    throw new HaimaError("INVALID_INPUT", say`There is no setting "${name}".`, "`haima config` lists the keys.");
  return key;
}

/** Throws to refuse a change. */
export type SettingsCheck = (before: Settings, after: Settings) => Promise<void>;

/** Validates first, and keeps the last version as `config.yaml.bak`. */
export async function saveConfigText(home: string, text: string, check?: SettingsCheck): Promise<void> {
  const after = await parseSettings(text, {}, NEXT);
  await check?.(await parseSettings(readConfigText(home), {}, NEXT).catch(() => parseSettings("", {}, NEXT)), after);
  createHome(home);
  const path = configPath(home);
  const { default: writeFileAtomic } = await import("write-file-atomic");
  try {
    await writeFileAtomic(`${path}.bak`, readConfigText(home), { mode: 0o600 });
    await writeFileAtomic(path, text, { mode: 0o600 });
  } catch (error) {
    const next = "Check the free space and the permissions of its folder.";
    throw new HaimaError("STORE_UNAVAILABLE", say`Cannot write ${path}: ${messageOf(error)}.`, next, { cause: error });
  }
}

/** Sets keys such as `mine.max_mb`, or with `undefined` removes them. The file's comments stay. */
export async function saveSettings(
  home: string,
  values: Record<string, unknown>,
  check?: SettingsCheck,
): Promise<void> {
  const { isScalar, parseDocument } = await import("yaml");
  const before = readConfigText(home);
  const document = parseDocument(before);
  // Names the fault of a file that does not parse.
  if (document.errors.length > 0) await parseSettings(before, {}, NEXT);
  const keys = Object.entries(values).map(([name, value]) => ({ path: requireSetting(name).path, value }));
  for (const { path, value } of keys) {
    // An empty file or section, such as `sleep:`, reads as null, into which nothing can be set.
    for (const depth of path.keys()) {
      const section = document.getIn(path.slice(0, depth), true);
      if (section !== null && !(isScalar(section) && section.value === null)) continue;
      const { comment, commentBefore } = section ?? {};
      document.setIn(path.slice(0, depth), Object.assign(document.createNode({}), { comment, commentBefore }));
    }
    if (value !== undefined) document.setIn(path, value);
    else if (document.hasIn(path)) document.deleteIn(path);
  }
  // Written as parsed, so that "50" from a shell is stored as a number.
  const parsed = await parseSettings(String(document), {}, NEXT);
  for (const { path, value } of keys) if (value !== undefined) document.setIn(path, valueAt(parsed, path));
  await saveConfigText(home, document.toString({ collectionStyle: "block" }), check);
}
