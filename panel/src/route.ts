import { Cell, useCell } from "./cell.ts";

export type Params = Record<string, string | undefined>;

/** All that is on screen follows from the address, so Back and bookmarks work. `id` opens a memory over any view. */
export interface Route {
  view: string;
  params: Params;
}

function parse(): Route {
  const [, view = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash)!;
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Cell(parse());
addEventListener("hashchange", () => route.set(parse()));

export function useParams(): Params {
  return useCell(route).params;
}

export function href(view: string, params: Params = {}): string {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value) as string[][]));
  return `#/${view}${query && `?${query}`}`;
}

/** A place in what the drawer shows, which means nothing for another record. */
const IN_THE_DRAWER = { at: undefined, to: undefined, from: undefined, around: undefined, facts: undefined };

/** This view, with some parameters changed. */
export function hrefWith(params: Params): string {
  return href(route.value.view, { ...route.value.params, ...("id" in params && IN_THE_DRAWER), ...params });
}

/** Leaves no step for Back, as suits typing and filters. */
export function setParams(params: Params): void {
  history.replaceState(history.state, "", hrefWith(params));
  route.set(parse());
}
