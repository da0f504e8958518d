import type { JSX } from "preact";
import { useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Card } from "../../parts/basics.tsx";
import { Loaded } from "../../parts/states.tsx";
import { hrefWith } from "../../route.ts";

export function WakeUp({ project }: { project: string | undefined }): JSX.Element {
  const reading = useCall("wake_up", { project, preview: true });
  const size = reading.data && <span class="muted">{t("{n} tokens", { n: reading.data.tokens })}</span>;
  return (
    <Card title={t("Wake-up")} aside={size}>
      <p class="muted small">
        {t("The exact text that an agent gets, apart from its own private memories. A line leads to its source.")}
      </p>
      <Loaded reading={reading}>
        {({ lines }) => (
          <pre class="wake-up">
            {lines.map(({ layer, text, source }, at) => [
              at > 0 && "\n",
              source && layer !== "identity" ? (
                <a key={text} href={hrefWith({ id: source })}>
                  {text}
                </a>
              ) : (
                <span key={text} class={layer} title={source ?? undefined}>
                  {text}
                </span>
              ),
            ])}
          </pre>
        )}
      </Loaded>
    </Card>
  );
}
