import { addWork } from "../sources/conversation.ts";
import type { MessageRecord } from "../sources/records.ts";
import { type ToolCall, type Work, workOfCall } from "../sources/work.ts";

interface Step {
  message: MessageRecord;
  work: Work;
}

/** A log's work, in order. A call counts as soon as it is made, and its result on a later line has the last word. */
export class Steps {
  #steps: Step[] = [];
  readonly #unanswered = new Map<string, { step: Step; call: ToolCall }>();

  add(message: MessageRecord | undefined, work: Work): void {
    if (message) this.#steps.push({ message, work });
  }

  call(message: MessageRecord | undefined, id: string | undefined, call: ToolCall): void {
    this.add(message, workOfCall(call));
    if (message && id) this.#unanswered.set(id, { step: this.#steps.at(-1)!, call });
  }

  answer(id: string | undefined, result: Pick<ToolCall, "output" | "failed">): Work | undefined {
    const { step, call } = this.#unanswered.get(id ?? "") ?? {};
    if (!step || !call) return undefined;
    this.#unanswered.delete(id!);
    step.work = workOfCall({ ...call, ...result });
    return step.work;
  }

  /** Records each step on its message. */
  settle(): void {
    for (const { message, work } of this.#steps) addWork(message, work);
    this.#steps = [];
  }
}
