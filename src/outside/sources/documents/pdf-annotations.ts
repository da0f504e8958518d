import type { Line } from "./pdf-lines.ts";

/** A form's field or a note, as PDF.js reports it. */
export interface Annotation {
  subtype: string;
  /** Left, bottom, right and top. */
  rect: number[];
  contentsObj?: { str: string };
  fieldType?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  hidden?: boolean;
  password?: boolean;
}

/** A pop-up repeats its note, and a link's contents only describe it. */
const SILENT = ["Popup", "Link"];

/** A field's own name is often a code, so its description or the text to its left says more. */
function labelOf({ rect, fieldType, alternativeText, fieldName }: Annotation, lines: Line[]): string {
  const [left = 0, bottom = 0, , top = 0] = rect;
  const beside = lines
    .filter(({ baseline }) => fieldType !== "Btn" && baseline >= bottom && baseline <= top)
    .flatMap(({ spans }) => spans.filter(({ start }) => start < left));
  return (alternativeText || beside.at(-1)?.text || fieldName || "Field").replace(/[\s:：_]{1,200}$/, "");
}

function answerOf({ fieldValue, fieldType, options, password }: Annotation): string {
  if (password || (fieldType === "Btn" && fieldValue === "Off")) return "";
  const shown = (value: string): string => options?.find((one) => one.exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(", ").trim();
}

/** A page's answers and notes, which its text does not hold. */
export function notesOf(annotations: Annotation[], lines: Line[]): string[] {
  const notes = annotations
    .filter(({ subtype, hidden }) => !hidden && !SILENT.includes(subtype))
    .map((annotation) => {
      const isField = annotation.subtype === "Widget";
      const text = isField ? answerOf(annotation) : annotation.contentsObj?.str.trim();
      return text && `${isField ? labelOf(annotation, lines) : "Note"}: ${text.replace(/\r\n?/g, "\n")}`;
    });
  // Each button of a group reports the group's answer.
  return [...new Set(notes.flatMap((note) => note || []))];
}
