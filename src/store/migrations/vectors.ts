import type { Migration } from "./migration.ts";

export const vectors: Migration = () => [];
