import type { JSX } from "preact";
import type { OutputOf } from "../../api.ts";
import { day, type Message, t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge } from "../../parts/basics.tsx";
import { act, excerpt } from "../../parts/notice.tsx";
import { hrefWith } from "../../route.ts";
import { useAccess } from "../../session.ts";

export type ToldItem = OutputOf<"told">["items"][number];

export const OCCASIONS: Record<ToldItem["occasion"], Message> = {
  start: "Handed over at the start",
  prompt: "Handed over at a prompt",
  command: "Handed over when a command failed",
};

function Verdicts({ item: { id, text } }: { item: ToldItem }): JSX.Element {
  const done = t("“{text}” will not be handed over again. Search still finds it.", { text: excerpt(text) });
  return (
    <p class="row actions">
      <Action on={[id]} run={(call) => act(call("dismiss", { id, reason: "wrong" }), done)}>
        {t("Wrong")}
      </Action>
      <Action on={[id]} run={(call) => act(call("dismiss", { id, reason: "unhelpful" }), done)}>
        {t("Not helpful")}
      </Action>
    </p>
  );
}

/** One line that an agent was told unasked, with its source and the means to stop it. */
export function ToldLine({ item, children }: { item: ToldItem; children?: JSX.Element }): JSX.Element {
  const { id, kind, text, time, worked, dismissed } = item;
  const { canWrite } = useAccess();
  return (
    <li class="row spread">
      <div class="grow">
        <p class="verbatim">{text}</p>
        <p class="meta">
          <span class="badge">{word(kind)}</span>
          {children}
          {id && (
            <a href={hrefWith({ id })}>
              {t("Source")} {time && day(time)}
            </a>
          )}
          {worked && <Badge name="then_worked" />}
          {dismissed && <Badge name={dismissed} />}
        </p>
      </div>
      {id && canWrite && !dismissed && <Verdicts item={item} />}
    </li>
  );
}

/** What was handed over at one place in a conversation. Wake-up is long and much the same each time, so it folds. */
export function Told({ items }: { items: ToldItem[] }): JSX.Element {
  return (
    <>
      {[...Map.groupBy(items, ({ occasion }) => occasion)].map(([occasion, own]) => (
        <li key={occasion} class="told">
          <details open={occasion !== "start"}>
            <summary>
              <strong>{t(OCCASIONS[occasion])}</strong> ·{" "}
              {t("{n} tokens", { n: own.reduce((sum, { tokens }) => sum + tokens, 0) })}
            </summary>
            <ul class="rows">
              {own.map((item) => (
                <ToldLine key={item.told_at + item.text} item={item} />
              ))}
            </ul>
          </details>
        </li>
      ))}
    </>
  );
}
