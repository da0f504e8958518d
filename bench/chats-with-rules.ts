import { seeded } from "./measure.ts";
import type { Haystack } from "./suites.ts";

const TURNS = 20;
export const TOOLS = "Redis Valkey Postgres MySQL Kafka NATS Vite Webpack Jest Vitest Docker Podman".split(" ");
const SYLLABLES = "ka lo mi ren su ta vo xi yan zor bel cu dap fen gri".split(" ");

/** One user message in six states a rule or a decision, some of them for the second time and some in reverse. */
export function historyWithRules(count: number): Haystack {
  const random = seeded(count);
  const any = (items: string[]): string => items[Math.floor(random() * items.length)]!;
  const name = (): string => any(SYLLABLES) + any(SYLLABLES) + any(SYLLABLES);
  const rules = [
    () => `We decided to use ${any(TOOLS)} for ${name()}.`,
    () => `We switched from ${any(TOOLS)} to ${any(TOOLS)} for ${name()}.`,
    () => `Always back up the ${name()} table before a migration.`,
    () => `以後 ${name()} 一律先跑測試再提交。`,
    () => "Never push to main without a review.",
  ];
  const said = (): string =>
    random() < 1 / 6
      ? rules[Math.floor(random() * rules.length)]!()
      : `Look at the ${name()} handler and fix the test.`;
  const conversations = Array.from({ length: count }, (_, at) => ({
    id: `c${at}`,
    time: new Date(Date.UTC(2024, 0, 1) + at * 3_600_000).toISOString(),
    messages: Array.from({ length: TURNS }, (_turn, n) => [
      { id: `${n}u`, speaker: "user", text: said() },
      { id: `${n}a`, speaker: "assistant", text: `The ${name()} handler is changed, and its tests pass.` },
    ]).flat(),
  }));
  return { conversations, queries: [] };
}
