import type { TextItem } from "./pdf-lines.ts";

/** Repairs for the ways in which programs fake what their fonts lack. */

const sizeOf = ({ transform: [, , c = 0, d = 1] }: TextItem): number => Math.hypot(c, d);
const xOf = (item: TextItem): number => item.transform[4] ?? 0;
const yOf = (item: TextItem): number => item.transform[5] ?? 0;
const REMEMBERED_PLACES = 200;

/** Bold and shadows are faked by drawing the same text again, a hair to one side. */
export function withoutOverprints(items: TextItem[]): TextItem[] {
  const drawn = new Map<string, TextItem[]>();
  return items.filter((item) => {
    if (!item.str.trim()) return true;
    const size = sizeOf(item);
    // Less than a narrow letter, so that the two of "ll" both stay.
    const reach = Math.min(size * 0.2, (item.width / item.str.length) * 0.5);
    const same = drawn.get(item.str) ?? [];
    if (same.some((other) => Math.abs(xOf(other) - xOf(item)) < reach && Math.abs(yOf(other) - yOf(item)) < size * 0.2))
      return false;
    drawn.set(item.str, [...same.slice(-REMEMBERED_PLACES), item]);
    return true;
  });
}

/** How many of a piece's first characters were already drawn, where it starts `overlap` points before the last one ends. */
export function overprinted(before: string, text: string, width: number, overlap: number): number {
  const glyph = width / text.length;
  const guess = overlap / glyph;
  if (!(guess > 0.45)) return 0;
  const counts = [0, 1, -1, 2, -2].map((off) => Math.max(1, Math.round(guess)) + off);
  const fits = (count: number): boolean =>
    count > 0 && count <= text.length && count < guess * 2.2 && before.endsWith(text.slice(0, count));
  return counts.find(fits) ?? 0;
}

const STACKABLE = /^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\u3000-\u303f\u30fb\u30fc\ufe10-\ufe4f\uff00-\uffef]$/u;

function standsBelow(item: TextItem, above: TextItem): boolean {
  const size = sizeOf(above);
  const [aside, down] = [Math.abs(xOf(item) - xOf(above)) / size, (yOf(above) - yOf(item)) / size];
  // Commas and full stops are moved to their square's upper right corner.
  const isLoose = /\p{P}/u.test(item.str + above.str);
  const isShort = STACKABLE.test(item.str) || /^\w\w?$/.test(item.str);
  return isShort && aside < (isLoose ? 0.8 : 0.35) && down > (isLoose ? 0.25 : 0.7) && down < (isLoose ? 1.9 : 1.35);
}

/** Vertical text is often upright characters drawn one below another. Each such column becomes one piece. */
export function withColumns(items: TextItem[]): TextItem[] {
  const runs: TextItem[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    const isOpen = run && run[0]!.dir !== "ttb" && STACKABLE.test(run[0]!.str);
    if (isOpen && standsBelow(item, run.at(-1)!)) run.push(item);
    else if (item.str.trim() || !isOpen || (item.str && run.length === 1)) runs.push([item]);
  }
  const stacked = runs.reduce((sum, run) => sum + (run.length > 2 ? run.length : 0), 0);
  const isVertical = stacked * 2 > items.reduce((sum, { str }) => sum + str.trim().length, 0);
  return runs.flatMap((run) => {
    const first = run[0]!;
    if (run.length < 3 && !(isVertical && first.dir !== "ttb" && STACKABLE.test(first.str))) return run;
    const height = yOf(first) - yOf(run.at(-1)!) + sizeOf(first);
    return { ...first, str: run.map(({ str }) => str).join(""), dir: "ttb", height };
  });
}

/** The forms that punctuation takes in a column become the usual, full-width ones. */
export function withoutVerticalForms(text: string): string {
  return text.replace(/[\ufe10-\ufe19\ufe30-\ufe48]/g, (form) => {
    const plain = form.normalize("NFKC");
    if (plain.length > 1) return plain.length === 3 ? "…" : "‥";
    return plain <= "~" ? String.fromCharCode(plain.charCodeAt(0) + 0xfee0) : plain;
  });
}
