// Writes a second from fifty agents at once, beside another build: [--against FOLDER] [--postgres URL] [--notes 1500]
import { randomBytes } from "node:crypto";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import pg from "pg";
import type * as Library from "../src/index.ts";
import { millisecondsOf, percentile, report, rounded, scratchFolder, seeded } from "./measure.ts";

const WRITERS = 50;
const { values: options } = parseArgs({
  options: { against: { type: "string" }, postgres: { type: "string" }, notes: { type: "string", default: "1500" } },
});

async function administer(statement: string): Promise<void> {
  const client = new pg.Client({ connectionString: options.postgres });
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

async function measure(build: string, engine: string): Promise<{ per_s: number; p95_ms: number }> {
  const { openMemory }: typeof Library = await import(resolve(build, "dist/api/index.mjs"));
  const [root, random, schema] = [scratchFolder(), seeded(1), `bench_${randomBytes(6).toString("hex")}`];
  const word = (rank: number): string => String.fromCharCode(0x4e00 + (rank % 2_999), 0x5e00 + (rank % 1_009));
  const text = (): string => Array.from({ length: 30 }, () => word(Math.floor(30_000 ** random()))).join("，");
  const url = engine === "postgres" ? `${options.postgres}?options=-csearch_path=${schema},public` : undefined;
  if (url) await administer(`create schema ${schema}`);
  const haima = await openMemory({
    upkeep: false,
    home: join(root, "home"),
    directory: root,
    environment: { HOME: root, HAIMA_DATABASE_URL: url },
  });
  const times: number[] = [];
  const write = (count: number): Promise<unknown> =>
    Promise.all(
      Array.from({ length: WRITERS }, async () => {
        for (let turn = 0; turn < count / WRITERS; turn++)
          times.push(await millisecondsOf(() => haima.remember({ text: text() })));
      }),
    );
  await write(WRITERS * 2);
  times.length = 0;
  const ms = await millisecondsOf(() => write(Number(options.notes)));
  await haima.close();
  if (url) await administer(`drop schema ${schema} cascade`);
  return { per_s: Math.round((times.length * 1_000) / ms), p95_ms: Math.round(percentile(times, 0.95)) };
}

for (const engine of options.postgres ? ["sqlite", "postgres"] : ["sqlite"]) {
  const ours = await measure(".", engine);
  const theirs = options.against ? await measure(options.against, engine) : undefined;
  report({ engine, ...ours, against: theirs, ratio: theirs && rounded(ours.per_s / theirs.per_s, 1) });
}
