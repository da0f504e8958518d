import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { moment, number, relative, t, word } from "../language.ts";

interface CardProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <div class="card-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Figure({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="card figure">
      <p class="muted">{label}</p>
      <p class="figure-value">{typeof children === "number" ? number(children) : children}</p>
    </div>
  );
}

const TONES = {
  good: ["ok", "done", "pinned", "current", "ended", "accepted", "worked", "then_worked", "active"],
  info: ["running", "in_progress", "tide", "medium"],
  warn: [
    "degraded",
    "superseded",
    "probing",
    "suspect",
    "review",
    "stale",
    "high",
    "held",
    "interrupted",
    "timed_out",
    "lapsed",
    "paused",
    "unused",
    "unfinished",
    "refused",
    "unhelpful",
    "stopped",
    "bypass",
    "overtaken",
    "reversed",
    "taken_back",
  ],
  bad: [
    "forgotten",
    "withdrawn",
    "stalled",
    "failed",
    "failing",
    "urgent",
    "rejected",
    "conflict",
    "disconnected",
    "wrong",
    "dropped",
    "sync_conflict",
  ],
};

/** A fixed word from the API, translated and coloured by what it means. */
export function Badge({ name }: { name: string }): JSX.Element {
  const tone = Object.entries(TONES).find(([, names]) => names.includes(name))?.[0] ?? "";
  return <span class={`badge ${tone}`}>{word(name)}</span>;
}

export function Meter({ value, most, label }: { value: number; most: number; label: string }): JSX.Element {
  const share = most > 0 ? Math.min(1, value / most) : 0;
  return (
    <span class={share >= 0.85 ? "meter full" : "meter"} role="img" aria-label={label}>
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}

/** How long ago or how soon, kept current. */
export function When({ time }: { time: string }): JSX.Element {
  const [now, setNow] = useState(Date.now());
  const isNear = Math.abs(Date.parse(time) - now) < 120_000;
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), isNear ? 1_000 : 30_000);
    return () => clearInterval(timer);
  }, [isNear]);
  return (
    <time dateTime={time} title={moment(time)}>
      {relative(time, Date.now())}
    </time>
  );
}

interface PagerProps {
  offset: number;
  size: number;
  next: number | null;
  go(offset: number): void;
}

export function Pager({ offset, size, next, go }: PagerProps): JSX.Element | null {
  if (offset === 0 && next === null) return null;
  return (
    <p class="pager">
      <button type="button" disabled={offset === 0} onClick={() => go(Math.max(0, offset - size))}>
        {t("Previous")}
      </button>
      <span class="muted">{t("Page {n}", { n: Math.floor(offset / size) + 1 })}</span>
      <button type="button" disabled={next === null} onClick={() => go(next!)}>
        {t("Next")}
      </button>
    </p>
  );
}

/** `github.com/north/api` as `north/api`, and a file's path likewise. */
export function shortName(path: string): string {
  return path.split(/[/\\]/).slice(-2).join("/");
}

export function Place({ project }: { project: string | null }): JSX.Element {
  return <span title={project ?? undefined}>{project ? shortName(project) : t("Global")}</span>;
}

export function More({ more }: { more(): void }): JSX.Element {
  return (
    <p class="pager">
      <button type="button" onClick={more}>
        {t("Show more")}
      </button>
    </p>
  );
}
