import type { Source } from "../source.ts";

export const historySources: Source[] = [];
