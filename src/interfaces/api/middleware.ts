import type { LanguageModelMiddleware } from "ai";
import { within } from "../../base/within.ts";
import type { Haima } from "./haima.ts";

/** How `memoryMiddleware` recalls and stores. */
export interface MiddlewareOptions {
  /** The conversation that turns are stored in. Default: one that is named after its first message. */
  chat?: string;
  /** The most tokens that are recalled for one call. */
  budget?: number;
  /** For how long a model's call waits for memory, before it and after it. Default: 5,000. */
  timeoutMs?: number;
  /** Told when memory fails or is late, which never fails the model's call. Default: `console.warn`. */
  onError?: (error: unknown) => void;
}

/** As many as `recall` takes. */
const MOST_EARLIER = 100;

type Prompt = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"]["prompt"];
type Said = { role: string; content: string };

function plainText(parts: { type: string }[]): string {
  return parts.map((part) => (part.type === "text" && "text" in part ? part.text : "")).join("");
}

/** What was recalled is a system message, so it is never among these. */
function saidIn(prompt: Prompt): Said[] {
  return prompt.flatMap(({ role, content }) =>
    role === "user" || role === "assistant" ? { role, content: plainText(content) } : [],
  );
}

/**
 * Recalls before each call of a model, and stores the turn after it.
 *
 * @example
 * const model = wrapLanguageModel({ model: yourModel, middleware: memoryMiddleware(memory.forUser(id)) });
 */
export function memoryMiddleware(memory: Haima, options: MiddlewareOptions = {}): LanguageModelMiddleware {
  const { chat, budget, timeoutMs = 5_000, onError = (error) => console.warn("haima:", error) } = options;
  const attempt = async <Result extends object>(work: Promise<Result>): Promise<Result | undefined> => {
    try {
      const result = await within(timeoutMs, work);
      if (!result) throw new Error(`Memory did not answer within ${timeoutMs} ms.`);
      return result;
    } catch (error) {
      onError(error);
      return undefined;
    }
  };
  const store = (prompt: Prompt, reply: string): Promise<unknown> =>
    attempt(memory.addMessages({ chat, messages: [...saidIn(prompt), { role: "assistant", content: reply }] }));
  return {
    specificationVersion: "v3",
    async transformParams({ params }) {
      const said = saidIn(params.prompt).filter(({ content }) => content.trim());
      const asked = said.findLastIndex(({ role }) => role === "user");
      if (asked < 0) return params;
      const earlier = said.slice(Math.max(0, asked - MOST_EARLIER), asked).map(({ content }) => content);
      const recalled = await attempt(
        memory.recall({ prompt: said[asked]!.content, earlier, again: true, about_user: true, budget }),
      );
      if (!recalled?.text) return params;
      // Some providers take system messages only at the start.
      const at = params.prompt.findIndex(({ role }) => role !== "system");
      return { ...params, prompt: params.prompt.toSpliced(at, 0, { role: "system", content: recalled.text }) };
    },
    async wrapGenerate({ doGenerate, params }) {
      const result = await doGenerate();
      await store(params.prompt, plainText(result.content));
      return result;
    },
    async wrapStream({ doStream, params }) {
      const { stream, ...rest } = await doStream();
      let reply = "";
      const storing = stream.pipeThrough(
        new TransformStream({
          async transform(part, controller) {
            if (part.type === "text-delta") reply += part.delta;
            // Before the reader learns that it is over, since a program may then close the memory.
            if (part.type === "finish") await store(params.prompt, reply);
            controller.enqueue(part);
          },
        }),
      );
      return { ...rest, stream: storing };
    },
  };
}
