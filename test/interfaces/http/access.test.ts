import { describe, expect, test } from "vitest";
import * as z from "zod";
import { unwrap } from "../../../src/base/input.ts";
import { allOperations } from "../../../src/interfaces/app/operations.ts";
import { lastChange } from "../../../src/store/records/log.ts";
import { startTestServer } from "../../support/http.ts";
import { post } from "./requests.ts";

const OPERATIONS = allOperations();
const MARK = "zanzibar";

/** Memories that hold the mark, and every name by which an operation might be asked for them. */
async function plant(server, filing) {
  const token = await server.token("alice");
  const store = async (operation, input) => {
    const { status, body } = await post(server, token, operation, { ...input, ...filing });
    expect([status, body.error]).toEqual([200, undefined]);
    return body;
  };
  const note = await store("remember", {
    text: `Harbour opens in ${MARK}`,
    topic: "harbour",
    tags: ["harbour"],
    pinned: true,
  });
  const said = await store("remember", { text: `Harbour uses ${MARK}`, speaker: "Harbour", chat: "harbour" });
  const diary = await store("remember", { text: `Harbour diary of ${MARK}`, kind: "diary" });
  const read = () =>
    Promise.all([note, said, diary].map(async ({ id }) => (await post(server, token, "get", { id })).body));
  return { token, read, names: ["harbour", "alice", note.id, said.id, said.conversation, note.batch] };
}

function valuesFor(schema, names) {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodEnum) return inner.options;
  if (inner instanceof z.ZodBoolean) return [true];
  if (inner instanceof z.ZodNumber) return [1];
  if (inner instanceof z.ZodArray) return valuesFor(inner.element, names).map((value) => [value]);
  return inner instanceof z.ZodString ? names : [];
}

/** Inputs read off the schema, so that an operation added later is tried too: each field, under each view or action. */
function inputsFor({ input }, names) {
  const fields = Object.entries(input.shape);
  const required = fields.filter(([, schema]) => !schema.isOptional());
  const base = Object.fromEntries(required.map(([field, schema]) => [field, valuesFor(schema, names)[0] ?? []]));
  const vary = (from, chosen, values) =>
    chosen.flatMap(([field, schema]) => valuesFor(schema, values).map((value) => ({ ...from, [field]: value })));
  const modes = vary(
    base,
    fields.filter(([field]) => ["view", "action"].includes(field)),
    [],
  );
  const naming = fields.filter(([field]) => ["id", "agent", "chat", "name", "project"].includes(field));
  return [base, ...vary(base, fields, names), ...modes.flatMap((mode) => vary(mode, naming, names))];
}

/** The operations that showed the mark to this token. */
async function showing(server, token, operations, names) {
  const found = new Set();
  for (const [name, operation] of operations) {
    for (const input of inputsFor(operation, names)) {
      const { raw, body } = await post(server, token, name, input);
      expect(body.error?.code, `${name} ${JSON.stringify(input)}: ${raw}`).not.toBe("INTERNAL");
      if (raw.toLowerCase().includes(MARK)) found.add(name);
    }
  }
  return [...found];
}

const needing = (...levels) => OPERATIONS.filter(([, { access }]) => levels.includes(access));

async function outcomes(server, token, operations, inputOf = () => ({})) {
  const results = {};
  for (const [name, operation] of operations) {
    const { status, body } = await post(server, token, name, inputOf(operation));
    results[name] = `${status} ${body.error?.code}`;
  }
  return results;
}

const each = (operations, outcome) => Object.fromEntries(operations.map(([name]) => [name, outcome]));

describe("every operation", () => {
  test("refuses a missing, unknown, revoked or expired token", async () => {
    let time = Date.parse("2026-01-01");
    const server = await startTestServer({ now: () => time });
    const revoked = await server.token("gone", { access: "owner" });
    const expired = await server.token("brief", { access: "owner", days: 1 });
    expect((await post(server, expired, "revoke_token", { id: "gone" })).status).toBe(200);
    time += 86_400_000;
    for (const token of [undefined, "haima_0000", revoked, expired]) {
      expect(await outcomes(server, token, OPERATIONS)).toEqual(each(OPERATIONS, "401 UNAUTHENTICATED"));
    }
  });

  test("refuses a read-only token if it writes, and otherwise changes nothing for one", async () => {
    const server = await startTestServer();
    const { names } = await plant(server, {});
    const token = await server.token("bob", { access: "read" });
    const before = await lastChange(server.runtime.db);
    const writing = needing("write", "owner");
    expect(await outcomes(server, token, writing)).toEqual(each(writing, "403 FORBIDDEN"));
    // This also shows that these inputs do reach what the tests below expect to stay hidden.
    expect(await showing(server, token, needing("read"), names)).toEqual(
      expect.arrayContaining(["search", "get", "browse"]),
    );
    expect(await lastChange(server.runtime.db)).toBe(before);
  });

  test("that is an owner's refuses a read-write token, and an owner of only some projects", async () => {
    const server = await startTestServer();
    const tokens = [await server.token("bob"), await server.token("eve", { access: "owner", projects: ["south"] })];
    for (const token of tokens) {
      expect(await outcomes(server, token, needing("owner"))).toEqual(each(needing("owner"), "403 FORBIDDEN"));
    }
  });

  test("hides another agent's private memories, and leaves them as they are", async () => {
    const server = await startTestServer();
    const { names, read } = await plant(server, { private: true });
    const before = await read();
    expect(await showing(server, await server.token("bob"), needing("read", "write"), names)).toEqual([]);
    expect(await showing(server, await server.token("eve", { access: "owner" }), needing("read"), names)).toEqual([]);
    expect(await read()).toEqual(before);
  });

  test("hides other projects from a token limited to one, and leaves them as they are", async () => {
    const server = await startTestServer();
    const { names, read } = await plant(server, { project: "north" });
    const before = await read();
    const token = await server.token("alice", { access: "owner", projects: ["south"] });
    expect(await showing(server, token, needing("read", "write"), [...names, "north"])).toEqual([]);
    expect(await read()).toEqual(before);
  });

  test("that takes a project succeeds for none outside the token's", async () => {
    const server = await startTestServer();
    await plant(server, { project: "north" });
    const token = await server.token("bob", { projects: ["south"] });
    const scoped = OPERATIONS.filter(([name, { input }]) => "project" in input.shape && name !== "upload");
    const results = await outcomes(server, token, scoped, (operation) => ({
      ...inputsFor(operation, ["harbour"])[0],
      project: "north",
    }));
    expect(Object.keys(results).filter((name) => !results[name].startsWith("4"))).toEqual([]);
    expect(results).toMatchObject({ search: "403 FORBIDDEN", remember: "403 FORBIDDEN", browse: "403 FORBIDDEN" });
    const file = {
      path: "/a.md",
      modified: 1,
      cursor: null,
      fingerprint: null,
      records: [{ kind: "document", text: "x" }],
    };
    expect((await post(server, token, "upload", { files: [file], project: "north" })).status).toBe(403);
  });
});

test("an owner of one project may purge in it, which a read-write token may not", async () => {
  const server = await startTestServer();
  const writer = await server.token("bob", { projects: ["south"] });
  const { id, project } = (await post(server, writer, "remember", { text: "a note" })).body;
  expect(project).toBe("south");
  expect((await post(server, writer, "forget", { id, purge: true })).status).toBe(403);
  const owner = await server.token("eve", { access: "owner", projects: ["south"] });
  expect((await post(server, owner, "forget", { id, purge: true })).body.purged).toBe(true);
});

test("a request can ask for less than its token allows, never for more or as another", async () => {
  const server = await startTestServer();
  const reader = await server.token("bob", { access: "read" });
  expect((await post(server, reader, "remember", { text: "x" }, { "Haima-Access": "owner" })).status).toBe(403);
  const owner = await server.token("eve", { access: "owner" });
  expect((await post(server, owner, "tokens", {}, { "Haima-Access": "write" })).status).toBe(403);
  const limited = await server.token("sam", { projects: ["south", "east"] });
  const place = { "Haima-Place": encodeURIComponent('{"project":"north"}') };
  expect((await post(server, limited, "remember", { text: "x" }, place)).status).toBe(403);
});
