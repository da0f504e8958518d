// Seeded text in English and Chinese, for benchmarks that need volume.
import { seeded } from "./measure.ts";

export const random = seeded(1);

const letters = (first: number, range: number, count: number): string =>
  String.fromCharCode(...Array.from({ length: count }, () => first + range * random() ** 2));
export const ENGLISH = Array.from({ length: 30_000 }, () => `${letters(97, 26, 3 + random() * 6)} `);
export const CHINESE = Array.from({ length: 30_000 }, () => letters(0x4e00, 3500, 2));

/** Words by Zipf's law, in sentences and paragraphs. */
export function prose(words: string[], count: number): string {
  const stop = words === CHINESE ? "。" : ". ";
  return Array.from(
    { length: count },
    (_, n) => words[Math.floor(words.length ** random())] + (n % 60 === 59 ? `${stop}\n\n` : n % 12 === 11 ? stop : ""),
  ).join("");
}
