import { diffArrays, diffLines } from "diff";
import { h, type JSX } from "preact";
import { useMemo } from "preact/hooks";

const PATIENCE_MS = 500;

/** Every line of both, so that nothing is approved unseen. */
export function Difference({ before, after }: { before: string; after: string }): JSX.Element {
  const parts = diffLines(before, after, { timeout: PATIENCE_MS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return (
    <pre class="difference">
      {parts.map(({ value, added, removed }) =>
        added ? <ins class="good">{value}</ins> : removed ? <del class="bad">{value}</del> : value,
      )}
    </pre>
  );
}

function wordsOf(text: string): string[] {
  return Array.from(new Intl.Segmenter(undefined, { granularity: "word" }).segment(text), ({ segment }) => segment);
}

/** A text, with the words marked that the other one lacks. */
export function Marked({ text, other, as }: { text: string; other: string; as: "del" | "ins" | "mark" }): JSX.Element {
  const parts = useMemo(() => diffArrays(wordsOf(other), wordsOf(text), { timeout: PATIENCE_MS }), [text, other]);
  return (
    <span class="verbatim">
      {parts?.map(({ value, added, removed }) =>
        added
          ? h(as, { class: { del: "bad", ins: "good", mark: undefined }[as] }, value.join(""))
          : !removed && value.join(""),
      ) ?? text}
    </span>
  );
}
