import { say } from "../../base/locale/say.ts";
import { proxiedFetch } from "../../outside/providers/network.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { RunRecord } from "./state.ts";
import { summaryOf } from "./summary.ts";

const TIMEOUT_MS = 10_000;

/** Sends a run's counts, and no stored text, to whom the user named. Returns what failed, without the secret address. */
export async function notify({ sleep, proxy }: Config, record: RunRecord): Promise<string[]> {
  const { webhook, telegram_token, telegram_chat, telegram_url } = sleep.notify;
  const text = `haima slept: ${summaryOf(record.counts)}`;
  const notices: [name: string, url: string, body: object][] = [];
  if (webhook)
    notices.push(["The webhook", webhook, { text, run: record.id, state: record.state, counts: record.counts }]);
  if (telegram_token && telegram_chat) {
    const url = `${telegram_url.replace(/\/$/, "")}/bot${telegram_token}/sendMessage`;
    notices.push(["Telegram", url, { chat_id: telegram_chat, text }]);
  }
  const failures: string[] = [];
  for (const [name, url, body] of notices) {
    const response = await proxiedFetch(proxy)(new URL(url), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => undefined);
    await response?.body?.cancel();
    if (!response?.ok)
      failures.push(
        response
          ? say`${name} answered ${response.status}: no notice was sent.`
          : say`${name} was out of reach: no notice was sent.`,
      );
  }
  return failures;
}
