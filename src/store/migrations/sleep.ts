import type { Migration } from "./migration.ts";

export const sleep: Migration = () => [];
