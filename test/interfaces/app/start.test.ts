import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Rolldown } from "tsdown";
import { describe, expect, it } from "vitest";
import { VERSION } from "../../../src/base/package.ts";
import { Settings } from "../../../src/store/settings/settings.ts";
import { NAMES_BY_PART } from "../../../src/store/settings/tables/settings.ts";
import { folder } from "../../support/folders.ts";
import { CLI, haima, startNode } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";

describe("the compiled code that commands keep", () => {
  async function searched() {
    const env = freshEnvironment();
    await haima(env, ["remember", "週五不部署"]);
    const search = async (flags = []) => {
      const { code, stdout, stderr } = await startNode(env, [...flags, CLI, "search", "部署"]).finished;
      expect([code, stderr]).toEqual([0, ""]);
      expect(stdout).toContain("週五不部署");
    };
    await search();
    const kept = join(env.HAIMA_HOME, "compiled");
    const copies = () => readdirSync(kept).flatMap((name) => (name.startsWith("search") ? join(kept, name) : []));
    return { search, kept, copies, times: (paths) => paths.map((path) => statSync(path).mtimeMs) };
  }

  it("is used again, is its owner's alone, and holds nothing that was said", async () => {
    const { search, copies, times } = await searched();
    const [paths, before] = [copies(), times(copies())];
    expect(paths.length).toBeGreaterThan(2);
    await search(["--max-old-space-size=512"]);
    await search();
    expect(times(paths)).toEqual(before);
    for (const path of paths) {
      if (process.platform !== "win32") expect(statSync(path).mode & 0o077).toBe(0);
      for (const encoding of ["utf8", "utf16le"] as const)
        expect(readFileSync(path).includes("週五不部署", 0, encoding)).toBe(false);
    }
  });

  it.each([
    ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
    ["zeroed in its middle", (bytes) => bytes.fill(0, 200, bytes.length - 8)],
    ["empty", () => ""],
  ])("is made anew when %s", async (_, damage) => {
    const { search, copies } = await searched();
    const damaged = copies().map((path) => [path, Buffer.from(damage(readFileSync(path)))]);
    for (const [path, bytes] of damaged) writeFileSync(path, bytes);
    await search();
    for (const [path, bytes] of damaged) expect(readFileSync(path).equals(bytes)).toBe(false);
  });

  it("is dropped when no command has used it for a month, unlike a file that is not haima's", async () => {
    const { search, kept, copies } = await searched();
    const [paths, stale] = [copies(), join(kept, `search-${"0".repeat(8)}-${"0".repeat(16)}`)];
    const report = join(kept, "report.pdf");
    const monthAgo = new Date(Date.now() - 30 * 86_400_000);
    for (const path of [stale, report]) writeFileSync(path, "");
    for (const path of [stale, report, ...paths]) utimesSync(path, monthAgo, monthAgo);
    await search();
    expect(copies()).toEqual(paths);
    expect(existsSync(report)).toBe(true);
  });

  it("is done without where it cannot be kept, and never makes the data folder", async () => {
    const { search, kept } = await searched();
    rmSync(kept, { recursive: true });
    writeFileSync(kept, "");
    await search();
    const env = freshEnvironment();
    expect((await haima(env, ["--version"])).code).toBe(0);
    expect(existsSync(env.HAIMA_HOME)).toBe(false);
  });
});

it("knows which part of the settings each key is in", () => {
  expect(NAMES_BY_PART.flat()).toEqual(Object.keys(Settings.shape));
});

it("works inside a program that has bundled it", async () => {
  const env = freshEnvironment();
  const checkout = dirname(dirname(CLI));
  const app = folder({
    "package.json": "{}",
    "app.mjs": `const memory = await (await import("haima")).openMemory();
      await memory.remember({ text: "週五不部署" });
      console.log((await memory.search({ query: "部署" })).results[0].text, (await memory.status()).version);
      await memory.close();`,
  });
  mkdirSync(join(app, "node_modules"));
  symlinkSync(checkout, join(app, "node_modules", "haima"), "junction");
  const dir = join(app, "out", "server");
  await Rolldown.build({
    input: join(app, "app.mjs"),
    platform: "node",
    external: /^(?!haima$)(?![A-Z]:)[@\w]/,
    output: { dir, entryFileNames: "app.mjs", chunkFileNames: "[name]-[hash].mjs" },
  });
  symlinkSync(join(checkout, "node_modules"), join(app, "out", "node_modules"), "junction");
  const { stdout, stderr } = await startNode(env, [join(dir, "app.mjs")]).finished;
  expect(stdout, stderr).toBe(`週五不部署 ${VERSION}\n`);
});

it("reads every format where Node cannot require a module, as before 22.12", async () => {
  const env = freshEnvironment();
  const names = ["html", "epub", "docx", "pdf"].map((ending) => `report-zh.${ending}`);
  const paths = [...names, "orders-zh.xlsx", "slides-zh.pptx"].map((name) =>
    join(import.meta.dirname, "../../fixtures/documents", name),
  );
  const args = ["--no-experimental-require-module", CLI, "--json", "mine", ...paths];
  expect(JSON.parse((await startNode(env, args).finished).stdout)).toMatchObject({ errors: [], files: { read: 6 } });
});
