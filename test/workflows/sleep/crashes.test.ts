import { describe, expect, it } from "vitest";
import { ENGINES } from "../../support/legs.ts";
import { LIBRARY, startNode } from "../../support/processes.ts";
import { factsOf, faithful, filesIn, MINUTE, scriptedModel, world } from "./support.ts";

// Dies at its nth report of progress, or at its nth look at the clock, which may fall inside a transaction.
const SLEEPER = `
  const { openMemory } = await import(${JSON.stringify(LIBRARY)});
  const { time, llm, die } = JSON.parse(process.argv[1]);
  const seen = { progress: 0, clock: 0 };
  const reach = (what) => ++seen[what] === die?.[what] && process.kill(process.pid, "SIGKILL");
  const memory = await openMemory({ llm, time_zone: "UTC", now: () => (reach("clock"), time) });
  await memory.sleep({}, { onProgress: () => reach("progress") });
  console.log(JSON.stringify(seen));
  await memory.close();`;

function script(input) {
  if (input.traces) {
    const principle = {
      page: "principles",
      tag: "principle",
      topic: "cache",
      gist: "warm cache",
      text: "Warm the cache first.",
    };
    return { entries: [{ ...principle, traces: [1, 2, 3] }] };
  }
  const facts = input.messages.flatMap(({ n, text }) =>
    [...text.matchAll(/owned by (\w+)/g)].map(([, object]) => ({
      subject: "Kiln",
      predicate: "owner",
      object,
      source: n,
    })),
  );
  return { ...faithful(input), facts };
}

async function tired(engine, onCall = () => undefined) {
  const { llm, calls } = await scriptedModel(async (input) => (await onCall()) ?? script(input));
  const place = await world({ llm }, engine);
  const { memory, say, store, clock, entries, page } = place;
  await memory.writePage({ page: "Kiln", mode: "truth", text: "The billing service." });
  for (const job of ["importer", "exporter", "indexer"]) await say(job, `Remember that the ${job} needs a warm cache.`);
  for (const text of ["Kiln is owned by Mei.", "Kiln is owned by Ravi.", "Kiln is owned by Ravi."]) {
    clock.time += MINUTE;
    await memory.remember({ text });
  }
  const start = (die) =>
    startNode(store.environment, [
      "--input-type=module",
      "-e",
      SLEEPER,
      JSON.stringify({ time: clock.time, llm, die }),
    ]);
  const outcome = async () => {
    const { ".published.json": _manifest, ...files } = filesIn(page(""));
    const state = {
      entries: (await entries()).map(({ text, state, experiences }) => `${state} ${experiences} ${text}`).sort(),
      facts: (await memory.facts({ entity: "Kiln", as_of: "2026-03-02T09:01:30Z" })).facts.map(({ object }) => object),
      current: await factsOf(memory, "Kiln"),
      notes: (await memory.search({ query: "Kiln", kind: "note" })).results.length,
      tide: (await memory.get({ id: "Kiln" })).text,
      pages: Object.entries(files)
        .filter(([path]) => /^[\w/]+\.md$/.test(path))
        .map(([path, text]) => [path, text.split("\n").sort()])
        .sort(),
    };
    return JSON.parse(JSON.stringify(state).replace(/m[a-z\d]{15}/g, "ID"));
  };
  return { ...place, calls, start, outcome };
}

/** After a kill: waits out the lease, sleeps, and returns what came of it all. */
async function recovered({ clock, memory, outcome }) {
  clock.time += MINUTE;
  await memory.sleep();
  expect((await memory.sleepStatus()).runs.map(({ state }) => state)).not.toContain("running");
  return outcome();
}

describe("a sleep that is killed", () => {
  it("neither repeats nor loses work, wherever it dies", async () => {
    const whole = await tired();
    const seen = JSON.parse((await whole.start().finished).stdout);
    const expected = await whole.outcome();
    expect(expected).toMatchObject({ entries: { length: 4 }, facts: ["Mei"], current: ["owner Ravi"], notes: 2 });
    expect(expected.tide.match(/sleep — owner/g)).toHaveLength(2);

    const steps = Array.from({ length: seen.progress }, (_, at) => ({ progress: at + 1 }));
    const moments = [0.3, 0.5, 0.65, 0.8].map((share) => ({ clock: Math.round(seen.clock * share) }));
    for (const die of [...steps, ...moments]) {
      const place = await tired();
      expect((await place.start(die).finished).code).toBeNull();
      expect(await recovered(place), JSON.stringify(die)).toEqual(expected);
      expect(place.calls.length - whole.calls.length).toBeLessThanOrEqual(die.clock ? 1 : 0);
    }
  });

  it("asks again for the reply that it was waiting for, and counts both calls", async () => {
    let sleeper = null;
    const place = await tired(undefined, async () => {
      sleeper.child.kill("SIGKILL");
      await sleeper.finished;
    });
    sleeper = place.start();
    await sleeper.finished;
    expect((await recovered(place)).entries).toHaveLength(4);
    expect((await place.memory.sleepStatus()).days).toMatchObject([{ calls: 6 }]);
  });
});

describe.each(ENGINES)("two runners on $name", (engine) => {
  it("do the work once", async () => {
    const place = await tired(engine);
    const ends = await Promise.all([place.start().finished, place.start().finished]);
    expect(ends.map(({ code }) => code)).toEqual([0, 0]);
    expect(await place.outcome()).toMatchObject({ entries: { length: 4 }, current: ["owner Ravi"], notes: 2 });
    expect(place.calls).toHaveLength(5);
    expect((await place.memory.sleepStatus()).runs).toHaveLength(1);
  });

  it("let one that has lost its lease write nothing more", async () => {
    let takeOver = null;
    const place = await tired(engine, async () => {
      const once = takeOver;
      takeOver = null;
      await once?.();
    });
    takeOver = async () => {
      place.clock.time += MINUTE;
      await (await place.store.open()).sleep();
    };
    await expect(place.memory.sleep()).rejects.toMatchObject({ code: "CONFLICT" });
    expect(await place.outcome()).toMatchObject({ entries: { length: 4 }, current: ["owner Ravi"] });
    expect((await place.memory.sleepStatus()).days).toMatchObject([{ accepted: 4, rejected: 0 }]);
  });
});
