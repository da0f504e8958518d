import { backup, backups, restore } from "./backup.ts";
import { exportRecords, exportStore } from "./export.ts";
import { importRecords, importStore } from "./import.ts";

export const transferOperations = {
  backup,
  backups,
  restore,
  export: exportStore,
  export_records: exportRecords,
  import: importStore,
  import_records: importRecords,
};
