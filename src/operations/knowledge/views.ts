import type { BrowseView } from "../view.ts";

export const knowledgeViews = {} satisfies Record<string, BrowseView>;
