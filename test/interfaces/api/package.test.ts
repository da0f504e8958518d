import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import ts from "typescript";
import { describe, expect, it } from "vitest";
import { openMemory } from "../../../src/index.ts";
import { startTestServer } from "../../support/http.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { CLI } from "../../support/processes.ts";
import { freshEnvironment, texts } from "../../support/store.ts";

const CHECKOUT = dirname(dirname(CLI));

async function bundleClient(platform) {
  const stdin = { contents: 'export * from "haima/client";', resolveDir: CHECKOUT };
  const options = { stdin, platform, bundle: true, minify: true, write: false, format: "iife", globalName: "haima" };
  return (await build(options)).outputFiles[0].text;
}

describe("haima/client", () => {
  it.each(["node", "browser", "neutral"])("bundles for %s to at most 20 kB", async (platform) => {
    expect(gzipSync(await bundleClient(platform)).length).toBeLessThanOrEqual(20_000);
  });

  it("works with nothing but the web's own globals", async () => {
    const web = { fetch, URL, crypto, performance, setTimeout, clearTimeout };
    const streams = { AbortController, AbortSignal, DOMException, TextDecoderStream };
    const { connect } = runInNewContext(`${await bundleClient("browser")}; haima`, { ...web, ...streams });
    const server = await startTestServer();
    const memory = connect({ url: server.url, token: await server.token("shop"), project: "shop" });
    expect(await memory.remember({ text: "週五不部署" })).toMatchObject({ agent: "shop", project: "shop" });
    expect(await texts(memory, "部署")).toEqual(["週五不部署"]);
    await expect(memory.get({ id: "nothing" })).rejects.toMatchObject({ name: "HaimaError", code: "NOT_FOUND" });
    expect(() => connect({ url: server.url, token: "t", userId: "carol" })).toThrow("There is no option userId.");
  });
});

describe("a memory", () => {
  it.each([{ userId: "carol" }, { sleep: { enable: false } }])("refuses the unknown option %j", async (option) => {
    await expect(openMemory({ environment: freshEnvironment(), ...option })).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringMatching(/option (userId|sleep\.enable)\./),
    });
  });

  it.each(LEGS)("rejects an aborted call with the signal's reason on $name", async (leg) => {
    const memory = await (await leg.create()).open();
    await expect(memory.remember({ text: "never sent" }, { signal: AbortSignal.abort("early") })).rejects.toBe("early");
    const stop = new AbortController();
    const searching = memory.search({ query: "sent" }, { signal: stop.signal });
    stop.abort("late");
    await expect(searching).rejects.toBe("late");
    expect(await texts(memory, "sent")).toEqual([]);
  });

  it("sleeps beside a program that schedules nothing", async () => {
    const memory = await (await sqliteLeg.create()).open({ upkeep: undefined });
    const said = { role: "user", content: "From now on, always answer in French.", time: "2026-01-05" };
    await memory.addMessages({ chat: "first", messages: [said] });
    await memory.config({ key: "sleep.idle_minutes", value: 0.01 });
    const entries = async () => (await memory.library()).entries.map(({ gist }) => gist).join();
    await expect.poll(entries, { timeout: 300_000, interval: 500 }).toContain("French");
  });
});

it("has a doc comment on every public method and field", () => {
  const root = join(CHECKOUT, "dist/api/types");
  const bare = [];
  for (const name of [
    "index",
    "client",
    "interfaces/api/haima",
    "interfaces/api/middleware",
    "interfaces/api/operation-types",
  ]) {
    const file = ts.createSourceFile(
      name,
      readFileSync(join(root, `${name}.d.ts`), "utf8"),
      ts.ScriptTarget.ESNext,
      true,
    );
    const visit = (node, path) => {
      const here = node.name ? `${path}.${node.name.getText()}` : path;
      if ((ts.isPropertySignature(node) || ts.isMethodSignature(node)) && !node.jsDoc) bare.push(here);
      ts.forEachChild(node, (child) => visit(child, here));
    };
    visit(file, "");
  }
  expect(bare).toEqual([]);
});
