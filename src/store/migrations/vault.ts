import type { Migration } from "./migration.ts";

export const vault: Migration = () => [];
