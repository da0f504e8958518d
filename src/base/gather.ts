import pLimit, { type LimitFunction } from "p-limit";

/** Gives each item's result, in order. Throwing fails them all. */
type Run<Item, Result> = (items: Item[]) => Promise<PromiseSettledResult<Result>[]>;

const MOST_AT_ONCE = 100;

/** Callers that arrive while a run is under way share the next one, which starts after they came. */
export function gathering<Item, Result>(
  run: Run<Item, Result>,
  inTurn: LimitFunction = pLimit(1),
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; results: Promise<PromiseSettledResult<Result>[]> } | undefined;
  return async (item) => {
    if (!open || open.items.length >= MOST_AT_ONCE) {
      const items: Item[] = [];
      const results = inTurn(() => {
        if (open?.items === items) open = undefined;
        return run(items);
      });
      open = { items, results };
    }
    const at = open.items.push(item) - 1;
    const result = (await open.results)[at]!;
    if (result.status === "rejected") throw result.reason;
    return result.value;
  };
}

/** `gathering` where one result serves every caller of a run. */
export function gatheringOne<Item, Result>(run: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  return gathering(async (items) => {
    const value = await run(items);
    return items.map(() => ({ status: "fulfilled", value }));
  });
}
