import { memoryHistory } from "./history.ts";
import { overview, whoami } from "./overview.ts";
import { settingsFile } from "./settings-file.ts";

export const panelOperations = { whoami, overview, memory_history: memoryHistory, settings_file: settingsFile };
