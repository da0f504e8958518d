import type { BrowseView } from "../view.ts";

export const meaningViews = {} satisfies Record<string, BrowseView>;
