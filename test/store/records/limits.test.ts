import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";

const file = (record) => ({ path: "/a.jsonl", modified: 0, cursor: null, fingerprint: null, records: [record] });
const size = (value) => JSON.stringify(value).length;

async function poster() {
  const server = await startTestServer();
  const post = async (token, name, body, headers = {}) => {
    const response = await fetch(`${server.url}/v1/${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
  return { server, post };
}

describe.each(LEGS)("limits at the door on $name", (leg) => {
  it.each([1e18, 3e14, -1e18])("gives a message with the time %d the time of its arrival", async (time) => {
    const memory = await (await leg.create({ now: () => Date.UTC(2026, 2, 1) })).open();
    await memory.upload({
      files: [file({ kind: "conversation", messages: [{ speaker: "user", text: "cache moved", time }] })],
    });
    expect((await memory.search({ query: "cache" })).results[0].time).toBe("2026-03-01T00:00:00Z");
  });

  it("cuts a title and a speaker, and refuses a context that is too large", async () => {
    const memory = await (await leg.create()).open();
    const long = "x ".repeat(500_000);
    await memory.upload({
      files: [file({ kind: "conversation", title: long, messages: [{ speaker: long, text: "cache moved" }] })],
    });
    await memory.ingest({ paths: [join(folder({ "a.html": `<title>${long}</title><p>cache stays</p>` }), "a.html")] });
    const found = await memory.search({ query: "cache", budget: 100 });
    expect(found.results.length).toBe(2);
    expect(size(found)).toBeLessThan(6_000);
    for (const k of [long, Array(100_000).fill({})])
      await expect(memory.remember({ text: "a", context: { k } })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    const { id } = await memory.remember({ text: "a", context: { k: long.slice(0, 90_000), small: 1 } });
    expect((await memory.get({ id, budget: 50 })).memory.context).toMatchObject({ k: "(90008 characters)", small: 1 });
  });
});

it("refuses deep nesting, with or without an idempotency key", async () => {
  const { server, post } = await poster();
  const body = `{"text":"a","context":${'{"k":'.repeat(100_000)}1${"}".repeat(100_000)}}`;
  for (const headers of [{}, { "idempotency-key": "k" }])
    expect((await post(await server.token("builder"), "remember", body, headers)).body.error.code).toBe("TOO_LARGE");
});

describe("a token that is limited to a project", () => {
  it("has idempotency keys of its own", async () => {
    const { server, post } = await poster();
    const replies = [];
    for (const project of ["shop", "blog"])
      replies.push(
        (
          await post(
            await server.token("builder", { projects: [project] }),
            "remember",
            { text: "nightly build ran" },
            { "idempotency-key": "k1" },
          )
        ).body,
      );
    expect(replies.map(({ project }) => project)).toEqual(["shop", "blog"]);
    expect(replies[0].id).not.toBe(replies[1].id);
  });

  it("learns no agent, entity or project of the others", async () => {
    const { server, post } = await poster();
    const [owner, builder, reviewer] = [
      await server.token("user", { access: "owner" }),
      await server.token("builder", { projects: ["shop"] }),
      await server.token("reviewer", { projects: ["blog"] }),
    ];
    await post(builder, "register_agent", { personality: "Works on the takeover" });
    await post(builder, "record_fact", { subject: "Kiln takeover", predicate: "stage", object: "signed" });
    await post(owner, "record_fact", { action: "merge", subject: "Bluebird", object: "Kiln takeover" });
    await post(owner, "remember", { text: "a note", project: "attic" });
    await post(owner, "merge_project", { from: "attic", into: "shop" });
    const asked = [
      ["agents", {}],
      ["browse", { view: "agents" }],
      ["task", { title: "a", assignee: "nobody" }],
      ["facts", { entity: "Bluebird" }],
      ["entities", { text: "Ask Bluebird today." }],
      ["search", { query: "a", project: "attic" }],
    ];
    for (const [name, input] of asked)
      expect(JSON.stringify(await post(reviewer, name, input))).not.toMatch(/builder|takeover|shop/i);
    expect((await post(builder, "facts", { entity: "Bluebird" })).body.facts).toHaveLength(1);
  });
});

describe("a reply's bound", () => {
  it("holds for the conflicts of a fact", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const record = (run) => memory.recordFact({ subject: "build", predicate: "status", object: `run ${run}` });
    for (let run = 0; run < 30; run++) await record(run);
    const { conflicts, more_conflicts } = await record(30);
    expect([conflicts.length, conflicts.at(-1).object, more_conflicts]).toEqual([20, "run 29", true]);
  });

  it("holds for the projects of a tunnel", async () => {
    const memory = await (await sqliteLeg.create()).open();
    await memory.upload({
      topic: "cache",
      files: Array.from({ length: 300 }, (_, at) => ({
        ...file({ kind: "document", text: "a note", project: `p${at}` }),
        path: `/${at}.md`,
      })),
    });
    const [tunnel] = (await memory.links({})).topics;
    expect([tunnel.projects.length, tunnel.project_count]).toEqual([50, 300]);
    expect(size(await memory.browse({ view: "links" }))).toBeLessThan(600);
  });

  it("does not change what a conversation's pages, or a long run of spaces, hold", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const say = (text) => memory.remember({ text, speaker: "user", chat: "ops" });
    await say("first ".repeat(40));
    const page = await memory.get({ id: "ops", budget: 10 });
    await say("second");
    expect((await memory.get({ id: "ops", offset: page.next_offset })).text).toMatch(/first \n\n.*second$/);
    const code = `a${" ".repeat(100_000)}b`;
    await memory.ingest({ paths: [folder({ "a.html": `<pre>${code}</pre>` })] });
    expect((await memory.listMemories({ kind: "document" })).memories[0].text).toContain(code);
  });

  it("keeps a page that is appended to from being stored again each time", async () => {
    const memory = await (await sqliteLeg.create()).open();
    for (let at = 0; at < 150; at++)
      await memory.writePage({ page: "Log", text: `entry${at} ${"all is well. ".repeat(26)}` });
    expect((await memory.search({ query: "entry149" })).results[0].text).toContain("entry149");
    const versions = await memory.search({ query: "entry0", history: true, limit: 50, budget: 20_000 });
    expect(new Set(versions.results.map(({ id }) => id)).size).toBeLessThan(25);
  });
});
