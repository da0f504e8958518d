import type { Source } from "../source.ts";

export const chatSources: Source[] = [];
