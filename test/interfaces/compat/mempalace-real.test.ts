import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { folder } from "../../support/folders.ts";
import { caller, WAYS } from "./client.ts";
import { script } from "./mempalace-script.ts";

/** The real one, with a mock on loopback in place of the model that it would download. */
async function realPalace() {
  const model = createServer(async (request, response) => {
    const data = (await json(request)).input.map((text, index) => ({
      index,
      embedding: [...createHash("sha512").update(text).digest()].map((byte) => byte - 64),
    }));
    response.end(JSON.stringify({ data }));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  const env = {
    HOME: folder(),
    ANONYMIZED_TELEMETRY: "False",
    MEMPALACE_EMBEDDING_MODEL: "openai-compat",
    MEMPALACE_EMBEDDING_API_MODEL: "mock",
    MEMPALACE_EMBEDDING_API_URL: `http://127.0.0.1:${model.address().port}/v1`,
  };
  const client = new Client({ name: "script", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.env.HAIMA_TEST_MEMPALACE, env, cwd: env.HOME, stderr: "ignore" }),
    { timeout: 300_000 },
  );
  onTestFinished(() => client.close().then(() => model.close()));
  return caller(client, "mempalace_");
}

async function repliesOf({ json }, files) {
  const replies = [];
  await script(async (name, args) => {
    replies.push([name, await json(name, args)]);
    return replies.at(-1)[1];
  }, files);
  return replies;
}

/** Each path to a value, with the value's type. A null may stand for any type, and a list's items share one path. */
function leavesOf(value, path) {
  if (Array.isArray(value)) return [[path, "list"], ...value.flatMap((item) => leavesOf(item, `${path}[]`))];
  if (value === null || typeof value !== "object") return [[path, value === null ? undefined : typeof value]];
  return [[path, "object"], ...Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}.${key}`))];
}

it.runIf(process.env.HAIMA_TEST_MEMPALACE)(
  "a script gets from haima every field that it gets from MemPalace",
  async () => {
    const files = folder({
      "kiln.md": "The kiln is fired on Wednesdays, and cools for two days before it is opened. ".repeat(3),
    });
    const [real, ours] = [await realPalace(), await WAYS[0].connect("mempalace", "mempalace_", files)];
    const expected = await repliesOf(real, files);
    const given = await repliesOf(ours, files);
    const argumentsOf = async ({ client }) =>
      (await client.listTools()).tools.flatMap(({ name, inputSchema }) => [
        name,
        ...Object.keys(inputSchema.properties).map((key) => `${name}.${key}`),
      ]);
    expect(await argumentsOf(ours)).toEqual(expect.arrayContaining(await argumentsOf(real)));
    expect(new Set(given.map(([name]) => name)).size).toBe((await real.names()).length);
    const missing = expected.flatMap(([name, reply], step) => {
      const leaves = leavesOf(given[step][1], name);
      return leavesOf(reply, name)
        .filter(([path, type]) => !leaves.some((leaf) => leaf[0] === path && (leaf[1] === type || !leaf[1] || !type)))
        .map(([path]) => path);
    });
    // These describe MemPalace's own machinery: how it makes ids, its mesh, its libraries and its files.
    expect(
      missing.filter(
        (path) =>
          !/\.id_recipe$|^mesh_peers\.|^status\.(?:embedding_device|sqlite_integrity|library_versions|updates)/.test(
            path,
          ),
      ),
    ).toEqual([]);
  },
);
