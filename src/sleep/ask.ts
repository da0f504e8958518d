import { messageOf } from "../base/errors.ts";
import { jsonIn } from "../providers/index.ts";
import { providersOf } from "../providers/service.ts";
import type { Llm } from "../providers/types.ts";
import { Refusal } from "../providers/types.ts";
import type { Runtime } from "../runtime/context.ts";
import { dayOf } from "../text/time.ts";
import { countTokens } from "../text/tokens.ts";
import { Reply } from "./contract.ts";
import { addToDay, tokensOn } from "./sql.ts";
import type { Counts } from "./state.ts";

const REPLY_TOKENS = 1_500;

/** `bad` is this input's fault and counts as a try; `away` says nothing about the input. */
export type Answer = { reply: Reply } | { bad: string } | { away: string };

export function modelOf(runtime: Runtime): Llm | undefined {
  return runtime.config.sleep.model ? providersOf(runtime).llm : undefined;
}

/** One metered call. The most it may cost is booked first, so that neither a crash nor a second process passes the cap. */
export async function ask(
  runtime: Runtime,
  system: string,
  input: object,
  { counts, signal }: { counts?: Counts; signal?: AbortSignal } = {},
): Promise<Answer> {
  const { db, config, now } = runtime;
  const prompt = JSON.stringify(input);
  const day = dayOf(now(), config.time_zone);
  const booked = countTokens(system + prompt) + REPLY_TOKENS;
  const fits = await db.write(async (tx) => {
    if ((await tokensOn(tx, day)) + booked > config.sleep.daily_tokens) return false;
    await addToDay(tx, day, { calls: 1, tokens: booked });
    return true;
  });
  if (!fits) return { away: `The daily cap of ${config.sleep.daily_tokens} tokens is reached.` };
  let spent = 0;
  try {
    const { text, usage, incomplete } = await modelOf(runtime)!.complete({
      system,
      prompt,
      maxTokens: REPLY_TOKENS,
      signal,
      retries: 1,
    });
    spent = Math.round(usage.input + usage.output);
    if (incomplete) return { bad: "reply cut off or refused" };
    const reply = Reply.safeParse(jsonIn(text));
    return reply.success ? { reply: reply.data } : { bad: "reply not in the contract's form" };
  } catch (error) {
    if (error instanceof Refusal) return { bad: error.tooLong ? "request too long for the model" : "request refused" };
    return { away: `The model is out of reach: ${messageOf(error)}` };
  } finally {
    if (counts) Object.assign(counts, { calls: counts.calls + 1, tokens: counts.tokens + spent });
    await addToDay(db, day, { tokens: spent - booked });
  }
}
