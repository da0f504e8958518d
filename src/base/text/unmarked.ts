const MARKUP = new RegExp(
  [
    String.raw`(?<cell><\/(?:t[dh]|dt)>\s{0,40}<(?:td|dd)\b[^<>]{0,200}>)`,
    String.raw`(?<end><\/(?:td|dd|p|li|div)>|<br ?\/?>)`,
    String.raw`<\/?(?:b|strong|i|em|u|code|kbd|tt|samp|span|font|mark|label)(?: [^<>]{0,200})?>`,
    "(?<space>&nbsp;)",
    String.raw`(?<![\w.*])(?<mark>_{1,3}|\*|\*{3}|~~|==)(?<inner>[^\s_*~=][^\n*~=]{0,80}?)(?<![\s_])\k<mark>(?![\w*])`,
  ].join("|"),
  "g",
);

export interface Unmarked {
  text: string;
  /** Where a character of `text` stood. */
  original(offset: number): number;
}

/** The text as it reads once emphasis and inline HTML are rendered, or undefined if it has neither. */
export function unmarked(marked: string): Unmarked | undefined {
  const shifts: [from: number, by: number][] = [[0, 0]];
  let removed = 0;
  const text = marked.replace(MARKUP, (whole: string, ...rest) => {
    const { cell, end, space, mark = "", inner } = rest.at(-1);
    const kept: string = inner ?? (cell ? ": " : end ? "\n" : space ? " " : "");
    const start = rest.at(-3) - removed;
    shifts.push([start, removed + mark.length]);
    removed += whole.length - kept.length;
    shifts.push([start + kept.length, removed]);
    return kept;
  });
  if (shifts.length === 1) return undefined;
  const original = (offset: number): number => {
    let [low, high] = [0, shifts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      [low, high] = shifts[middle]![0] <= offset ? [middle, high] : [low, middle - 1];
    }
    return offset + shifts[low]![1];
  };
  return { text, original };
}
