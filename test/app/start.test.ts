import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CLI, haima, startNode } from "../support/processes.ts";
import { freshEnvironment } from "../support/store.ts";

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
    const folder = join(env.HAIMA_HOME, "compiled");
    const copies = () => readdirSync(folder).flatMap((name) => (name.startsWith("search") ? join(folder, name) : []));
    return { search, folder, copies, times: (paths) => paths.map((path) => statSync(path).mtimeMs) };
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

  it("is dropped when no command has used it for a month", async () => {
    const { search, folder, copies } = await searched();
    const [paths, stale] = [copies(), join(folder, "search-of-another-build")];
    const monthAgo = new Date(Date.now() - 30 * 86_400_000);
    writeFileSync(stale, "");
    for (const path of [stale, ...paths]) utimesSync(path, monthAgo, monthAgo);
    await search();
    expect(copies()).toEqual(paths);
  });

  it("is done without where it cannot be kept, and never makes the data folder", async () => {
    const { search, folder } = await searched();
    rmSync(folder, { recursive: true });
    writeFileSync(folder, "");
    await search();
    const env = freshEnvironment();
    expect((await haima(env, ["--version"])).code).toBe(0);
    expect(existsSync(env.HAIMA_HOME)).toBe(false);
  });
});
