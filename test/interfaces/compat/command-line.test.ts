import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { translateCommandLine } from "../../../src/interfaces/compat/command-line.ts";
import { folder, writeFiles } from "../../support/folders.ts";
import { haima, haimaJson } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";
import { shoucang } from "../../workflows/import-export/foreign/stores.ts";

it("takes the flags of mem and MemPalace, wherever they stand", async () => {
  const [environment, palace, notes] = [freshEnvironment(), folder(), folder({ "a.md": "烏龍茶每斤 350 元" })];
  const run = (...args) => haimaJson(environment, ["--palace", palace, ...args]);
  await run("init", notes, "--yes");
  expect(await run("mine", "--mode", "convos", notes, "--wing=茶行", "--agent", "mei", "--no-embed")).toMatchObject({
    added: 1,
  });
  expect(existsSync(join(palace, "haima.db"))).toBe(true);
  const flags = ["--mode", "bm25", "--results", "1", "--hnsw", "--recency", "0.3", "--query2doc"];
  expect(await run("search", "烏龍茶", "--wing", "茶行", ...flags)).toMatchObject({
    mode: "keyword",
    results: [{ project: "茶行", agent: "mei" }],
  });
  expect((await run("search", "烏龍茶", "--room", "other")).results).toEqual([]);
  const { id } = await run("remember", "--", "--wing", "is a flag");
  const throughVariable = { ...environment, HAIMA_HOME: "", MEM_PALACE: palace };
  expect((await haimaJson(throughVariable, ["get", id])).text).toBe("--wing is a flag");
  expect((await haima(environment, ["search", "x", "--wing"])).stderr).toContain("argument missing");
});

it("imports the library at MEMORY_ROOT when given no path", async () => {
  const { foreign } = await haimaJson(freshEnvironment({ MEMORY_ROOT: shoucang() }), ["import"]);
  expect(foreign.systems).toEqual(["Shoucang"]);
});

it("finds MemPalace's folder where each version keeps it", () => {
  const HOME = folder({
    ".mempalace/locks/a": "",
    ".config/mempalace/config.json": "{}",
    "xdg/mempalace/config.json": "{}",
  });
  const imported = (more) => translateCommandLine(["import"], { HOME, ...more }).args[1].slice(HOME.length);
  expect(imported({})).toBe("/.config/mempalace");
  expect(imported({ XDG_CONFIG_HOME: `${HOME}/xdg` })).toBe("/xdg/mempalace");
  writeFiles(HOME, { ".mempalace/config.json": "{}" });
  expect(imported({})).toBe("/.mempalace");
  expect(imported({ MEMPALACE_CONFIG_DIR: "~/named" })).toBe("/named");
});
