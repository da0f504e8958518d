import type { Source } from "../source.ts";

export const documentSources: Source[] = [];
