import { asHaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { Refusal } from "../../outside/providers/types.ts";
import type { Context } from "../../store/runtime/context.ts";

/** After a failure, searches leave a model alone for this long, so that each does not wait for it again. */
const REST_MS = 15_000;

const failedAt = new WeakMap<object, number>();

/** Runs the stages of one search that need a model. One that fails is left out, and the caller is told. */
export class OptionalStages {
  readonly notes: string[] = [];
  readonly #now: () => number;

  constructor({ now }: Context) {
    this.#now = now;
  }

  async attempt<Model extends object, Result>(
    model: Model | undefined,
    setting: string,
    loss: string,
    work: (model: Model) => Promise<Result>,
  ): Promise<Result | undefined> {
    if (!model) return this.#tell(loss, say`No model is set in ${setting}.`);
    // Without the cause, which may quote another agent's query.
    if (this.#now() - (failedAt.get(model) ?? Number.NEGATIVE_INFINITY) < REST_MS)
      return this.#tell(loss, say`The model in ${setting} failed a moment ago. \`haima benchmark\` tries it.`);
    try {
      return await work(model);
    } catch (thrown) {
      const { code, message, next } = asHaimaError(thrown);
      if (code === "PROVIDER_FAILED" && !(thrown instanceof Refusal)) failedAt.set(model, this.#now());
      return this.#tell(loss, `${message} ${next}`);
    }
  }

  #tell(loss: string, cause: string): undefined {
    this.notes.push(`${loss}: ${cause}`.trim());
  }
}
