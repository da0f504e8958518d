import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { texts } from "../../support/store.ts";
import { filesOf, pair } from "./support.ts";

// No file system here evicts files, so these stand in for a cloud: one that blocks a read, and one that reports no blocks.
const cloud = vi.hoisted(() => ({ stuck: undefined, evicted: undefined, onStuck: () => {} }));
vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  return {
    ...real,
    readFile(path, ...rest) {
      if (path === cloud.evicted) throw new Error("Read in this process.");
      return path === cloud.stuck ? new Promise(cloud.onStuck) : real.readFile(path, ...rest);
    },
    stat: async (path) => Object.assign(await real.stat(path), path === cloud.evicted && { blocks: 0 }),
  };
});

async function twoFiles() {
  const { path, a, b } = await pair();
  for (const text of ["cone one", "cone two"]) await a.memory.remember({ text }).then(() => a.sync());
  return { a, b, file: join(path, Object.entries(filesOf(path)).find(([, text]) => text.includes("cone one"))[0]) };
}

test("a read that never ends holds up neither a search nor the other files", async () => {
  const { b, file } = await twoFiles();
  const isStuck = new Promise((resolve) => Object.assign(cloud, { stuck: file, onStuck: resolve }));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const syncing = b.sync();
  await isStuck;
  expect(await texts(b.memory, "cone")).toEqual([]);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await syncing).toMatchObject({ received: 1, folders: [{ waiting: 1 }] });
  cloud.stuck = undefined;
  expect(await b.sync()).toMatchObject({ received: 1, folders: [{ waiting: 0 }] });
});

test("a file that lives only in the cloud is fetched by a process that can be ended", async () => {
  const { b, file } = await twoFiles();
  cloud.evicted = file;
  expect(await b.sync()).toMatchObject({ received: 2, folders: [{ waiting: 0 }] });
});

test("its writer does not take an evicted file for a damaged one", async () => {
  const { a, file } = await twoFiles();
  const placeholder = file.replace(/haima-[^/]*$/, ".$&.icloud");
  renameSync(file, placeholder);
  writeFileSync(placeholder, "bplist00");
  expect(await a.sync()).toMatchObject({ sent: 0 });
  expect(readFileSync(placeholder, "utf8")).toBe("bplist00");
});
