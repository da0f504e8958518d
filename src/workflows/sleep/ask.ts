import { messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanValue } from "../../base/text/clean.ts";
import { dayOf } from "../../base/text/time.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { hostLlm } from "../../outside/providers/host-llm.ts";
import { jsonIn } from "../../outside/providers/index.ts";
import { silenceOf } from "../../outside/providers/llm.ts";
import { providersOf } from "../../outside/providers/service.ts";
import type { Llm } from "../../outside/providers/types.ts";
import { Refusal } from "../../outside/providers/types.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { Reply } from "./contract.ts";
import { addToDay, tokensOn } from "./sql.ts";
import type { Counts } from "./state.ts";

const LEAST_REPLY_TOKENS = 1_500;

/**
 * `bad` is a poor reply to text that the model read, and counts as a try. `unread` is a request that it did not read,
 * though it may read a smaller one. `away` says nothing about the input.
 */
export type Answer = { reply: Reply } | { bad: string } | { unread: string } | { away: string; isCapped?: true };

export function modelOf(runtime: Runtime): Llm | undefined {
  return runtime.config.sleep.model ? (providersOf(runtime).llm ?? hostLlm(runtime.config)) : undefined;
}

/** One metered call. The most it may cost is booked first, so that neither a crash nor a second process passes the cap. */
export async function ask(
  runtime: Runtime,
  system: string,
  input: object,
  { counts, signal }: { counts?: Counts; signal?: AbortSignal } = {},
): Promise<Answer> {
  const { db, config, now } = runtime;
  const prompt = JSON.stringify(await cleanValue(input));
  const day = dayOf(now(), config.time_zone);
  const sent = countTokens(system + prompt);
  const maxTokens = await db.write(async (tx) => {
    const room = Math.min(config.llm.reply_tokens, config.sleep.daily_tokens - (await tokensOn(tx, day)) - sent);
    if (room < Math.min(config.llm.reply_tokens, LEAST_REPLY_TOKENS)) return 0;
    await addToDay(tx, day, { calls: 1, tokens: sent + room });
    return room;
  });
  if (maxTokens === 0)
    return { away: say`The daily cap of ${config.sleep.daily_tokens} tokens is reached.`, isCapped: true };
  let spent = 0;
  try {
    const { text, usage, incomplete, refused } = await modelOf(runtime)!.complete({
      system,
      prompt,
      maxTokens,
      isRedacted: true,
      signal,
      retries: 1,
    });
    spent = Math.round(usage.input + usage.output);
    if (!text && !refused) return { away: silenceOf(incomplete) };
    if (incomplete) return { bad: "reply cut off or refused" };
    const reply = Reply.safeParse(jsonIn(text));
    return reply.success ? { reply: reply.data } : { bad: "reply not in the contract's form" };
  } catch (error) {
    if (error instanceof Refusal) return { unread: error.message };
    return { away: say`The model is out of reach: ${messageOf(error)}` };
  } finally {
    if (counts) Object.assign(counts, { calls: counts.calls + 1, tokens: counts.tokens + spent });
    await addToDay(db, day, { tokens: spent - sent - maxTokens });
  }
}
