import type { Migration } from "./migration.ts";

export const recaps: Migration = () => [];
