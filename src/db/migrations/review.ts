import type { Migration } from "./migration.ts";

export const review: Migration = () => [];
