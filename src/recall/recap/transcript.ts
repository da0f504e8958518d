import { objectOf, stringOf, tryJson } from "../../outside/sources/json.ts";
import { type Todo, Work } from "../../outside/sources/work-shape.ts";
import type { Context } from "../../store/runtime/context.ts";
import { endOf, type Said } from "./outline.ts";
import { messagesOf } from "./sql.ts";

/** Where a host waits, of a very long conversation only the two ends are read. */
export const MESSAGES_AN_END = 200;

/** A conversation as one viewer may see it. Nothing of a recap is stored, so it cannot outlive what it quotes. */
export interface Transcript {
  id: string;
  agent: string;
  project: string | null;
  directory: string | undefined;
  messages: Said[];
}

export async function transcriptOf(
  { db, caller }: Context,
  id: string,
  ends?: number,
): Promise<Transcript | undefined> {
  // A plan says what was meant, and would be taken for what was done.
  const rows = (await messagesOf(db, caller, id, ends))
    .filter(({ context }) => !context?.includes('"proposal":true'))
    .sort((a, b) => a.time - b.time);
  const contexts = rows.map(({ context }) => objectOf(tryJson(context ?? "{}")));
  const messages = rows.map(({ id, speaker, text, time }, at): Said => {
    const { branch, work } = contexts[at]!;
    // An import may bring any context.
    return { id, speaker, text, time, branch: stringOf(branch), work: work ? Work.safeParse(work).data : undefined };
  });
  const [first] = rows;
  return (
    first && { id, agent: first.agent, project: first.project, directory: stringOf(contexts[0]!.directory), messages }
  );
}

/** The to-do list as these messages leave it. */
export function todosOf(messages: Said[]): Todo[] {
  let todos: Todo[] = [];
  for (const { work } of messages) {
    todos = [...(work?.todos ?? todos)];
    for (const change of work?.todoChanges ?? []) {
      const at = todos.findIndex(({ id }) => id !== undefined && id === change.id);
      const { text = todos[at]?.text, state = todos[at]?.state } = change;
      todos[at < 0 ? todos.length : at] = { id: change.id, text, state };
    }
  }
  return todos.filter(({ text }) => text);
}

export function isOpen({ state }: Todo): boolean {
  return state !== "done" && state !== "dropped";
}

export function lastBranch(messages: Said[]): string | null {
  return messages.findLast(({ branch }) => branch)?.branch ?? null;
}

export function lastOf({ messages }: Transcript): number {
  return endOf(messages.at(-1)!);
}
