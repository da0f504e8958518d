import { memoryHistory } from "./history.ts";
import { overview, whoami } from "./overview.ts";
import { batchPreviews } from "./previews.ts";
import { settingsFile } from "./settings-file.ts";

export const panelOperations = {
  whoami,
  overview,
  memory_history: memoryHistory,
  batch_previews: batchPreviews,
  settings_file: settingsFile,
};
