import type { Migration } from "./migration.ts";

export const oauth: Migration = () => [];
