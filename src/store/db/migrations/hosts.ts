import type { Migration } from "./migration.ts";

export const hosts: Migration = () => [];
