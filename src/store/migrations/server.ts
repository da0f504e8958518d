import type { Migration } from "./migration.ts";

export const server: Migration = () => [];
