import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { HOUR } from "../../../src/base/durations.ts";
import { connect } from "../../../src/client.ts";
import { JOBS } from "../../../src/interfaces/app/jobs.ts";
import { runIfDue } from "../../../src/store/runtime/jobs.ts";
import { filesHolding, folder, repository } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { administer, emptyPostgres, POSTGRES_URL } from "../../support/postgres.ts";
import { haimaJson } from "../../support/processes.ts";
import { texts } from "../../support/store.ts";

const ID = "zq9id@example.com";
const SECRET = "zq9canary77";

describe.each(LEGS)("on $name", (leg) => {
  it("an id is exact, and any text", async () => {
    const memory = await (await leg.create()).open();
    const ids = ["é", "e\u0301", " ", "../..", "a\0b", "%41", "A", "小林\n"];
    for (const [at, id] of ids.entries())
      await memory.forUser(id).remember({ text: `locker ${at}` }, { requestId: "same" });
    for (const [at, id] of ids.entries()) expect(await texts(memory.forUser(id), "locker")).toEqual([`locker ${at}`]);
    for (const id of ["", undefined, 7, "\ud800"]) expect(() => memory.forUser(id)).toThrow("non-empty text");
    expect(() => memory.forUser("a").forUser("b")).toThrow("another end user's");
    for (const user of ["", null])
      for (const call of [memory.exportRecords({ user }), memory.createToken({ agent: "app", user })].map((one) =>
        one.catch((error) => error),
      ))
        expect(await call).toMatchObject({ code: "INVALID_INPUT" });
    await memory.forUser("A").close();
    expect(await texts(memory, "locker")).toEqual([]);
  });

  it("common knowledge is read only when the program says so, and keeps no trace of the reader", async () => {
    const store = await leg.create();
    const memory = await store.open();
    const policy = await memory.remember({ text: "Refunds for orders are paid within thirty days.", pinned: true });
    await memory.remember({ text: "Refunds are a nuisance.", private: true });
    await memory.recordFact({ subject: "Shop", predicate: "opens", object: "nine" });
    const [apart, carol] = [memory.forUser("carol"), memory.forUser("carol", { common: true })];
    await carol.remember({ text: "Her refunds go to a voucher." });
    const before = (await memory.status({})).usage;
    expect(await texts(apart, "refunds")).toEqual(["Her refunds go to a voucher."]);
    expect((await texts(carol, "refunds")).sort()).toEqual([
      "Her refunds go to a voucher.",
      "Refunds for orders are paid within thirty days.",
    ]);
    expect((await carol.wakeUp({})).text).toMatch(/voucher[\s\S]*thirty days/);
    const recalled = async () => (await carol.recall({ prompt: "How long do refunds take?", conversation: "c" })).text;
    expect(await recalled()).toContain("thirty days");
    expect(await recalled()).not.toContain("thirty days");
    expect((await carol.get({ id: policy.id })).text).toContain("thirty");
    expect((await carol.facts({ entity: "Shop" })).facts).toMatchObject([{ object: "nine" }]);
    await expect(carol.forget({ id: [policy.id] })).rejects.toMatchObject({ code: "NOT_FOUND" });
    await expect(apart.get({ id: policy.id })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect((await memory.status({})).usage).toEqual(before);
  });

  it("the common store's own person is never given as the end user", async () => {
    const memory = await (await leg.create()).open();
    const content = "My name is Olga. Always answer in French.";
    await memory.addMessages({ chat: "ops", messages: [{ role: "user", content }] });
    await memory.sleep({});
    const carol = memory.forUser("carol", { common: true });
    expect((await memory.wakeUp({})).text).toContain("Olga");
    expect((await carol.wakeUp({})).text).not.toMatch(/Olga|French/);
    expect((await carol.recall({ prompt: "What is my name?" })).text).toBe("");
  });

  it("an erasure takes all of one user's, from backups and other processes too, and can be repeated", async () => {
    const store = await leg.create();
    const [memory, other] = [await store.open(), await store.open()];
    const [user, neighbour] = [memory.forUser(ID), memory.forUser(`acme/${ID}`)];
    await user.addMessages({ messages: [{ role: "user", content: `I am allergic to ${SECRET}.` }] });
    await user.writePage({ page: "Diet", text: SECRET });
    await neighbour.remember({ text: "the neighbour stays" });
    await memory.createToken({ agent: ID, user: ID });
    await memory.sleep({});
    const exported = readFileSync((await memory.export({ user: ID, path: join(folder(), "e.jsonl") })).path, "utf8");
    expect([exported.includes(SECRET), exported.includes("neighbour")]).toEqual([true, false]);
    expect(await texts(other.forUser(ID), SECRET)).not.toEqual([]);
    const { path } = await memory.backup();

    await expect(neighbour.eraseUser({ user: ID })).rejects.toMatchObject({ code: "FORBIDDEN" });
    expect(await memory.eraseUser({ user: ID })).toMatchObject({ erased: true, backups: [] });
    expect(await memory.eraseUser({ user: ID })).toMatchObject({ erased: false });
    expect([filesHolding(store.home, SECRET), filesHolding(store.home, "zq9id")]).toEqual([[], []]);
    expect(JSON.stringify(await memory.tokens())).not.toContain("zq9id");
    expect(await texts(other.forUser(ID), SECRET)).toEqual([]);
    await memory.restore({ path, yes: true });
    expect([await texts(user, SECRET), await texts(neighbour, "neighbour")]).toEqual([[], ["the neighbour stays"]]);
    await user.addMessages({ messages: [{ role: "user", content: `I am allergic to ${SECRET}.` }] });
    expect(await texts(other.forUser(ID), SECRET)).toHaveLength(1);
  });
});

describe.each(ENGINES)("a backup on $name", (leg) => {
  it("holds each end user's store, restores it on either engine, and is reached by their purges", async () => {
    const store = await leg.create();
    const memory = await store.open();
    const carol = memory.forUser("carol");
    const doomed = await carol.remember({ text: `locker ${SECRET}` });
    await carol.writePage({ page: "Diet", text: "No peanuts." });
    const { path, memories } = await memory.backup();
    expect(memories).toBe(2);
    await carol.forget({ id: [doomed.id], purge: true });
    expect(filesHolding(store.home, SECRET)).toEqual([]);
    await memory.forUser("late").remember({ text: "came later" });
    await expect(memory.restore({ path })).rejects.toThrow("2 end users");
    const { previous } = await memory.restore({ path, yes: true });
    expect(await texts(memory.forUser("late"), "later")).toEqual([]);
    for (const engine of ENGINES) {
      const fresh = await (await engine.create()).open();
      await fresh.restore({ path: previous });
      expect((await fresh.forUser("carol").get({ id: "Diet" })).text).toContain("No peanuts.");
      expect(await texts(fresh.forUser("late"), "later")).toEqual(["came later"]);
    }
  });
});

it("end users sync through an encrypted folder, and an erasure follows to an offline replica", async () => {
  const [a, b] = [await sqliteLeg.create(), await sqliteLeg.create()];
  const [here, there] = [await a.open(), await b.open()];
  const wish = { folder: folder(), passphrase: "correct horse" };
  await here.forUser(ID).remember({ text: `locker ${SECRET}` });
  await here.sync(wish);
  await there.sync(wish);
  expect([await texts(there.forUser(ID), "locker"), filesHolding(wish.folder, SECRET)]).toEqual([
    [`locker ${SECRET}`],
    [],
  ]);
  await there.forUser(ID).remember({ text: `written offline ${SECRET}` });
  expect((await here.eraseUser({ user: ID })).copies).toMatchObject([{ command: "haima sync" }]);
  for (const memory of [here, there, here]) await memory.sync({});
  expect([filesHolding(a.home, SECRET), filesHolding(b.home, SECRET), filesHolding(wish.folder, "users/")]).toEqual([
    [],
    [],
    [],
  ]);
  await there.forUser(ID).remember({ text: "back again" });
  for (const memory of [there, here]) await memory.sync({});
  expect(await texts(here.forUser(ID), "again")).toEqual(["back again"]);
});

it("an end user's memory follows a program to its next folder, and the common knowledge is the program's project's", async () => {
  const store = await sqliteLeg.create();
  const [first, second] = [
    await store.open({ directory: repository() }),
    await store.open({ directory: repository() }),
  ];
  await first.forUser("carol").remember({ text: "No peanuts.", pinned: true });
  await second.remember({ text: "The shop opens at nine.", pinned: true });
  await second.addMessages({ messages: [{ role: "user", content: "My name is Operator." }] });
  const { text } = await second.forUser("carol", { common: true }).recall({ prompt: "Hello there" });
  expect([/peanuts[\s\S]*opens at nine/.test(text), text.includes("Operator")]).toEqual([true, false]);
});

it("a team's folder carries no end user", async () => {
  const memory = await (await sqliteLeg.create()).open({ project: "shop" });
  await memory.forUser(ID).remember({ text: SECRET });
  const path = folder();
  await memory.sync({ folder: path, plain: true, project: "shop", yes: true });
  expect(filesHolding(path, SECRET)).toEqual([]);
});

it("a bound token reaches its end user alone, whatever it claims", async () => {
  const server = await startTestServer();
  const clientOf = async (options) => connect({ url: server.url, token: await server.token("app", options) });
  const [app, carol, reader] = [
    await clientOf({}),
    await clientOf({ user: "carol" }),
    await clientOf({ user: "carol", common: true }),
  ];
  await app.remember({ text: "locker of all" });
  await app.forUser("dave").remember({ text: "locker of dave" });
  await carol.remember({ text: "locker of carol" });
  for (const memory of [carol, app.forUser("carol"), carol.forUser("carol", { common: true })])
    expect(await texts(memory, "locker")).toEqual(["locker of carol"]);
  expect((await texts(reader, "locker")).sort()).toEqual(["locker of all", "locker of carol"]);
  const forbidden = { code: "FORBIDDEN" };
  await expect(carol.forUser("dave").search({ query: "locker" })).rejects.toMatchObject(forbidden);
  await expect(carol.exportRecords({ user: "dave" })).rejects.toMatchObject(forbidden);
  await expect(carol.ingest({ paths: [folder({ "a.md": "another's upload" })] })).rejects.toMatchObject(forbidden);

  const statusOf = async (token, path, headers, method = "POST") =>
    (
      await fetch(server.url + path, {
        method,
        headers: { authorization: `Bearer ${token}`, ...headers },
        body: method === "POST" ? "{}" : undefined,
      })
    ).status;
  const [bound, free] = [await server.token("app", { user: "carol", access: "owner" }), await server.token("app")];
  expect(await statusOf(bound, "/metrics", {}, "GET")).toBe(403);
  for (const path of ["/panel/pulse", "/doctor", "/oauth/consent", "/mcp?tools=memorymcp"])
    expect(await statusOf(bound, path), path).toBe(403);
  expect(await statusOf(bound, "/v1/status", { "Haima-Seen": "0" })).toBe(403);
  for (const user of ["", "%zz"]) expect(await statusOf(free, "/v1/status", { "Haima-User": user })).toBe(400);
});

it("end users get sleep without anyone asking, and are left alone once they are quiet", async () => {
  let clock = Date.UTC(2026, 2, 1);
  const server = await startTestServer({ now: () => clock });
  const carol = connect({ url: server.url, token: await server.token("app", { user: "carol" }) });
  await carol.addMessages({ messages: [{ role: "user", content: "We decided to use MySQL for orders." }] });
  const job = JOBS.find(({ name }) => name === "end-users");
  const outcomes = [];
  for (let turn = 0; turn < 12; turn++) {
    clock += 12 * HOUR;
    outcomes.push(await runIfDue(server.runtime, job));
  }
  expect([outcomes[0], outcomes.at(-1)]).toEqual([{ name: "end-users" }, undefined]);
  expect(JSON.stringify((await carol.library({})).entries)).toContain("MySQL");
});

it("more end users than a process keeps open all keep what they wrote at once", async () => {
  const memory = await (await sqliteLeg.create()).open();
  const users = Array.from({ length: 70 }, (_, at) => memory.forUser(`u${at}`));
  await Promise.all(users.map((user, at) => user.remember({ text: `locker ${at}` })));
  for (const [at, user] of users.entries()) expect(await texts(user, "locker")).toEqual([`locker ${at}`]);
});

it.runIf(POSTGRES_URL)("a move takes the end users along, and an erasure drops their schema", async () => {
  const store = await sqliteLeg.create();
  await (await store.open()).forUser(ID).remember({ text: SECRET });
  const url = await emptyPostgres();
  await haimaJson(store.environment, ["move", url]);
  const moved = await store.open();
  expect(await texts(moved.forUser(ID), SECRET)).toEqual([SECRET]);
  const schemas = async () =>
    (await administer("select 1 from pg_namespace where starts_with(nspname, current_schema())", url)).rowCount;
  expect(await schemas()).toBe(2);
  await haimaJson(store.environment, ["erase-user", ID]);
  expect([await schemas(), filesHolding(store.home, SECRET)]).toEqual([1, []]);
  expect(await texts(moved.forUser(ID), SECRET)).toEqual([]);
});
