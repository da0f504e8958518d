import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import * as z from "zod";
import { HaimaError } from "../base/errors.ts";
import { type Endpoint, post } from "./endpoint.ts";
import { OWN_PROMPT_MARK } from "./own-prompt.ts";
import { withoutThinking } from "./reply.ts";
import { type Completion, type Llm, type Prompt, Refusal } from "./types.ts";

const count = z.number().optional();
const ChatReply = z.object({
  choices: z
    .array(
      z.object({
        message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
        finish_reason: z.string().nullish(),
      }),
    )
    .min(1),
  usage: z.object({ prompt_tokens: count, completion_tokens: count }).nullish(),
});
const MessagesReply = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullish(),
  usage: z.object({ input_tokens: count, output_tokens: count }).nullish(),
});
const INCOMPLETE = /^(?:length|content_filter|max_tokens|refusal|model_context_window_exceeded)$/;
const LONGEST_REPLY_BYTES = 8 << 20;

function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

function completion(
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
      return completion(request, message.content ?? "", stop, usage?.prompt_tokens, usage?.completion_tokens);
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
      const reply = content.map((block) => (block.type === "text" ? block.text : "")).join("");
      return completion(request, reply, stop_reason, usage?.input_tokens, usage?.output_tokens);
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
    complete: (request) =>
      new Promise((resolve, reject) => {
        const options = {
          // Away from any project, whose instructions an agent's command would load.
          cwd: tmpdir(),
          // The program may be an agent host: haima's hooks must not record this call as a conversation.
          env: { ...process.env, HAIMA_INTERNAL: "1" },
          timeout: timeoutSeconds * 1000,
          maxBuffer: LONGEST_REPLY_BYTES,
          signal: request.signal ? AbortSignal.any([request.signal, closed]) : closed,
          windowsHide: true,
        };
        const child = execFile(program!, args, options, (error, stdout, stderr) => {
          if (!error) return resolve(completion(request, stdout));
          const reason = error.killed ? "no reply in time" : stderr.trim().slice(-300) || String(error.code);
          const next = "Run llm.command by hand with a prompt on its stdin.";
          reject(new HaimaError("PROVIDER_FAILED", `The LLM command ${program} failed: ${reason}.`, next));
        });
        // A program that exits without reading is reported through its exit status.
        child.stdin
          ?.on("error", () => {})
          .end(`${OWN_PROMPT_MARK}\n${[request.system, request.prompt].filter(Boolean).join("\n\n")}`);
      }),
  };
}
