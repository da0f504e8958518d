import { isoTime } from "../../runtime/when.ts";
import { summariseContexts } from "../../search/contexts.ts";
import type { BrowseView } from "../view.ts";

export const meaningViews = {
  async contexts(context, { filter, limit, offset }) {
    const values = (await summariseContexts(context, filter)).slice(offset, offset + limit);
    return values.map(({ path, value, count, latest }) => ({ name: `${path}=${value}`, count, time: isoTime(latest) }));
  },
} satisfies Record<string, BrowseView>;
