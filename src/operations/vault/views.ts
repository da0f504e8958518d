import type { BrowseView } from "../view.ts";

export const vaultViews = {} satisfies Record<string, BrowseView>;
