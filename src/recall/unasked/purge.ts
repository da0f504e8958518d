import type { Dependent } from "../../store/records/kind.ts";
import { sharesWordWith } from "../usage/queries.ts";
import { allLinesTold, dropTold } from "./sql.ts";

/** A quotation goes with its memory. A line that was put together from several may hold any that shares a word with it. */
export const linesToldOfRecords: Dependent = {
  async onPurge(_context, tx, _kind, records) {
    const lines = await allLinesTold(tx);
    if (lines.length === 0) return undefined;
    const ids = new Set(records.map(({ id }) => id));
    const sharesWord = sharesWordWith(records);
    const gone = lines.filter(
      ({ occasion, kind, target, source, text }) =>
        ids.has(target) || ids.has(source) || ((occasion === "start" || kind === "lesson") && sharesWord(text)),
    );
    await dropTold(
      tx,
      gone.map(({ id }) => id),
    );
    return undefined;
  },
};
