import type { Judgement } from "./command-outcome.ts";
import { cutAt, withoutFileContent } from "./shell.ts";
import type { Commit } from "./work-shape.ts";

const LONGEST_DESCRIPTION = 300;
const LONGEST_TODO = 500;
const DEED = /^To-do: ([\s\S]+)|\n✓ committed (?:[\da-f]{7,40} )?(.+)/g;
const LAYOUT =
  /^(?:# (.*)\n)?\$ ([\s\S]*?)(?:\n✓ committed .*)*(?:\n✗ (?:exit code (-?\d+)|failed|refused)(?:\n([\s\S]*))?)?$/;

export interface StepParts {
  command: string;
  description?: string;
  exit?: number;
  error?: string;
}

/** The one text of a step, which is what is searched and shown. `partsOfStep` reads it back. */
export function stepText(
  { command, description, outcome, exit, error }: StepParts & Judgement,
  commits: Commit[] = [],
): string {
  const about = description?.replace(/\s+/g, " ").trim();
  const isMarked = outcome === "failed" || outcome === "refused";
  return [
    about && `# ${cutAt(about, LONGEST_DESCRIPTION)}`,
    // Indented, a line of the command cannot be taken for one of the marks below.
    `$ ${withoutFileContent(command).replace(/^[✓✗] /gm, " $&")}`,
    ...commits.map(
      ({ hash, subject }) => `✓ committed ${[hash, cutAt(subject, LONGEST_DESCRIPTION)].join(" ").trim()}`,
    ),
    isMarked && `✗ ${exit === undefined ? outcome : `exit code ${exit}`}`,
    error,
  ]
    .filter(Boolean)
    .join("\n");
}

export function partsOfStep(text: string): StepParts | undefined {
  const [, description, command, exit, error] = LAYOUT.exec(text) ?? [];
  return command === undefined ? undefined : { command, description, exit: exit ? Number(exit) : undefined, error };
}

export function todoText(todo: string): string {
  return `To-do: ${cutAt(todo.trim(), LONGEST_TODO)}`;
}

/** The to-do that a step is, or the subjects that it committed. */
export function deedsOfStep(text: string): string[] {
  return [...text.matchAll(DEED)].map(([, todo, subject]) => (todo ?? subject)!);
}
