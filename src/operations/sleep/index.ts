import { sleepRun, sleepStatus } from "./history.ts";
import { library, libraryExport, libraryImport, reviewEntry } from "./library.ts";
import { reflect } from "./reflect.ts";
import { sleep, sleepActivity } from "./sleep.ts";

export const sleepOperations = {
  sleep,
  sleep_status: sleepStatus,
  sleep_run: sleepRun,
  sleep_activity: sleepActivity,
  library,
  review_entry: reviewEntry,
  library_export: libraryExport,
  library_import: libraryImport,
  reflect,
};
