import type { Migration } from "./migration.ts";

export const reading: Migration = () => [];
