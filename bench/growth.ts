// What ten times the input costs, for the work that could grow faster than its input.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Haima, openMemory } from "../src/index.ts";
import { millisecondsOf, report, rounded, scratchFolder } from "./measure.ts";

/** Prepares a store, and returns the work to be timed. */
type Case = (haima: Haima, size: number) => Promise<() => Promise<unknown>>;

const MARK = { modified: 0, cursor: null, fingerprint: null };

function repeated(step: (haima: Haima, at: number) => Promise<unknown>): Case {
  return async (haima, size) => async () => {
    for (let at = 1; at < size; at++) await step(haima, at);
    return step(haima, size);
  };
}

const CASES: Record<string, [size: number, Case]> = {
  "appends to a page": [
    40,
    repeated((haima, at) => haima.writePage({ page: "Log", text: `Run ${at}: ${"all is well. ".repeat(26)}` })),
  ],
  "spaces in a pre element": [
    10_000,
    async (haima, size) => {
      const path = join(scratchFolder(), "a.html");
      writeFileSync(path, `<pre>a${" ".repeat(size)}b</pre>`);
      return () => haima.ingest({ paths: [path] });
    },
  ],
  "conflicting facts": [
    100,
    repeated((haima, at) => haima.recordFact({ subject: "build", predicate: "status", object: `run ${at}` })),
  ],
  "messages read in pages": [
    1_500,
    async (haima, size) => {
      const messages = Array.from({ length: size }, (_, at) => ({
        speaker: "user",
        text: `Message ${at} says that the build is green again.`,
        time: at * 60_000,
      }));
      await haima.upload({
        files: [{ ...MARK, path: "/a.json", records: [{ kind: "conversation", title: "long", messages }] }],
      });
      return async () => {
        let page = await haima.get({ id: "long" });
        while (page.next_offset) page = await haima.get({ id: "long", offset: page.next_offset });
      };
    },
  ],
  "projects in a tunnel": [
    500,
    async (haima, size) => {
      const files = Array.from({ length: size }, (_, at) => ({
        ...MARK,
        path: `/${at}.md`,
        records: [{ kind: "document" as const, text: "A note.", project: `project-${at}` }],
      }));
      await haima.upload({ topic: "cache", files });
      return async () => [await haima.links({}), await haima.browse({ view: "links" })];
    },
  ],
};

async function cost(prepare: Case, size: number): Promise<{ ms: number; reply: number; store: number }> {
  const root = scratchFolder();
  const haima = await openMemory({
    upkeep: false,
    home: join(root, "home"),
    directory: root,
    environment: { HOME: root },
  });
  const work = await prepare(haima, size);
  let reply = 0;
  const ms = await millisecondsOf(async () => (reply = JSON.stringify((await work()) ?? "").length));
  await haima.close();
  const reopened = await openMemory({
    upkeep: false,
    home: join(root, "home"),
    directory: root,
    environment: { HOME: root },
  });
  const { bytes } = (await reopened.status({})).store;
  await reopened.close();
  return { ms, reply, store: bytes };
}

for (const [name, [size, prepare]] of Object.entries(CASES)) {
  // The first run loads and compiles the code.
  await cost(prepare, size);
  const [small, large] = [await cost(prepare, size), await cost(prepare, size * 10)];
  const [time, reply, store] = (["ms", "reply", "store"] as const).map((key) => rounded(large[key] / small[key], 1));
  report({ case: name, size, ms: rounded(small.ms), time_ratio: time, reply_ratio: reply, store_ratio: store });
}
