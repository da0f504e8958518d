import type { Migration } from "./migration.ts";

export const sync: Migration = () => [];
