import { tmpdir } from "node:os";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { type Endpoint, post } from "./endpoint.ts";
import { runProgram } from "./program.ts";
import { withoutThinking } from "./reply.ts";
import { type Completion, type Llm, type Prompt, Refusal } from "./types.ts";

const count = z.number().optional();
const Chunks = z.array(z.object({ type: z.string(), text: z.string().optional() }));
const ChatReply = z.object({
  choices: z
    .array(
      z.object({
        message: z.object({ content: z.union([z.string(), Chunks]).nullish(), refusal: z.string().nullish() }),
        finish_reason: z.string().nullish(),
      }),
    )
    .min(1),
  usage: z.object({ prompt_tokens: count, completion_tokens: count }).nullish(),
});
const MessagesReply = z.object({
  content: Chunks,
  stop_reason: z.string().nullish(),
  usage: z.object({ input_tokens: count, output_tokens: count }).nullish(),
});
const INCOMPLETE = /^(?:length|content_filter|max_tokens|refusal|model_context_window_exceeded)$/;
const REFUSED = /^(?:content_filter|refusal)$/;
/** Half of the smallest context that servers run with. A lower count is not one of a prompt that was cut. */
const SHORTEST_CUT = 1_000;

function replyText(content: string | z.output<typeof Chunks>): string {
  return typeof content === "string"
    ? content
    : content.map(({ type, text }) => (type === "text" ? text : "")).join("");
}

/** Why a model gave no text, and what to do about it. */
export function silenceOf(wasCutOff: boolean): string {
  return wasCutOff
    ? say("The model spent all of llm.reply_tokens before it answered: raise that, or turn its thinking off.")
    : say("The model gave an empty reply.");
}

/** Ollama cuts a prompt that overruns its context to half of that, and says so only by the count. */
function requireWhole({ system = "", prompt }: Prompt, read: number | undefined): void {
  const sent = countTokens(system + prompt);
  if (read !== undefined && read >= SHORTEST_CUT && read < sent / 2) {
    const next = "enlarge its context, or lower sleep.chunk_characters";
    throw new Refusal(say`The model read only ${read} of about ${sent} tokens: ${next}.`, true);
  }
}

/** No secret reaches a model, not even one in a query, or one that was stored before its form was known. */
export function redacting({ model, complete }: Llm): Llm {
  return {
    model,
    async complete(request) {
      if (request.isRedacted) return complete(request);
      const { cleanText } = await import("../../base/text/clean.ts");
      return complete({ ...request, prompt: (await cleanText(request.prompt)).text });
    },
  };
}

/** For `doctor`: throws unless the model gives some text within the limit that sleep gives it. */
export async function probeLlm(llm: Llm, maxTokens: number): Promise<true> {
  const { text, incomplete } = await llm.complete({ prompt: "Reply with: ok", maxTokens, retries: 0 });
  if (!text) throw new HaimaError("PROVIDER_FAILED", silenceOf(incomplete), "See `llm` in `haima config`.");
  return true;
}

function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

export function completion(
  { system = "", prompt }: Prompt,
  reply: string,
  stop?: string | null,
  input?: number,
  output?: number,
): Completion {
  return {
    text: withoutThinking(reply),
    usage: { input: input ?? tokensIn(system + prompt), output: output ?? tokensIn(reply) },
    incomplete: INCOMPLETE.test(stop ?? ""),
    ...(REFUSED.test(stop ?? "") && { refused: true }),
  };
}

/** No temperature is sent, here or below: newer models refuse all but their own. */
export function openAiLlm(model: string, endpoint: Endpoint): Llm {
  let limitName = "max_tokens";
  async function complete(request: Prompt): Promise<Completion> {
    const { system, prompt, maxTokens } = request;
    const messages = [...(system ? [{ role: "system", content: system }] : []), { role: "user", content: prompt }];
    const sent = limitName;
    try {
      const { choices, usage } = await post(endpoint, { model, messages, [sent]: maxTokens }, ChatReply, request);
      const { message, finish_reason } = choices[0]!;
      const stop = message.refusal ? "refusal" : finish_reason;
      requireWhole(request, usage?.prompt_tokens);
      return completion(
        request,
        replyText(message.content ?? ""),
        stop,
        usage?.prompt_tokens,
        usage?.completion_tokens,
      );
    } catch (error) {
      // OpenAI's reasoning models want the newer name, which other servers do not know.
      if (!(error instanceof Refusal && sent === "max_tokens" && error.message.includes("max_completion_tokens")))
        throw error;
      limitName = "max_completion_tokens";
      return complete(request);
    }
  }
  return { model, complete };
}

export function anthropicLlm(model: string, endpoint: Endpoint): Llm {
  return {
    model,
    async complete(request) {
      const { system, prompt, maxTokens } = request;
      const body = { model, max_tokens: maxTokens, system, messages: [{ role: "user", content: prompt }] };
      const { content, stop_reason, usage } = await post(endpoint, body, MessagesReply, request);
      return completion(request, replyText(content), stop_reason, usage?.input_tokens, usage?.output_tokens);
    },
  };
}

/** Splits at spaces outside quotes. No shell runs, and a backslash is a Windows path's. */
function wordsOf(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}

export function commandLlm(command: string | string[], timeoutSeconds: number, closed: AbortSignal): Llm {
  const [program, ...args] = typeof command === "string" ? wordsOf(command) : command;
  return {
    model: program!,
    async complete(request) {
      const signal = request.signal ? AbortSignal.any([request.signal, closed]) : closed;
      // Away from any project, whose instructions an agent's command would load.
      const options = { directory: tmpdir(), environment: process.env, timeoutSeconds, signal };
      const { stdout, failure } = await runProgram([program!, ...args], [request.system, request.prompt], options);
      if (failure === undefined) return completion(request, stdout);
      const next = say("Run llm.command by hand with a prompt on its stdin.");
      throw new HaimaError("PROVIDER_FAILED", say`The LLM command ${program} failed: ${failure}.`, next);
    },
  };
}
