import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { METHODS } from "../../../src/interfaces/api/tables/operations.ts";
import { allOperations } from "../../../src/interfaces/app/operations.ts";
import { folder } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { open } from "../../support/store.ts";
import { recordsOf } from "../import-export/filled.ts";

const MARK = "zq9carol";
const LOOKALIKES = ["Carol", "carol ", "acme/carol"];
const WHOLE_STORE =
  `attach_vault backup backups check_store config create_token detach_vault enable_embeddings init replicas
  restore revoke_token settings_file stop_sync sync tokens`.split(/\s+/);

/** Stores one of everything, each holding the mark, and gives their ids. */
async function fill(memory) {
  const project = `${MARK}-project`;
  const note = await memory.remember({ text: `Kiln's code name is ${MARK}.`, pinned: true, tags: [MARK], topic: MARK });
  const chat = await memory.addMessages({
    chat: "support",
    messages: [
      {
        role: "user",
        content: `My name is ${MARK}. From now on, always answer me in ${MARK}. We decided to use ${MARK} for Kiln.`,
      },
      { role: "assistant", content: `Noted, ${MARK}.` },
    ],
  });
  const filed = await memory.remember({ text: `Kiln ships ${MARK}.`, project });
  const made = [
    note,
    filed,
    await memory.recordFact({ subject: "Kiln", predicate: "called", object: MARK }),
    await memory.task({ title: `Kiln ${MARK}` }),
    await memory.writePage({ page: "Kiln", text: `Kiln is ${MARK}.` }),
    (await memory.link({ from: note.id, to: filed.id, label: MARK })).link,
  ];
  await memory.recordFact({ action: "merge", subject: MARK, object: "Ember" });
  await memory.registerAgent({ personality: MARK });
  await memory.workingState({ text: MARK });
  await memory.proposeSkill({ name: "kiln", text: MARK });
  await memory.search({ query: `${MARK}x unheard` });
  await memory.recall({ prompt: "What is Kiln's code name?", conversation: "other" });
  return [...made.map(({ id }) => id), ...chat.ids, chat.conversation, note.batch];
}

/** A value for each field that an operation may need. A new required field fails the test until it is added here. */
function valuesFor(id) {
  const [root, words] = [folder({ "a.md": "Kiln fires." }), "Kiln code name"];
  const name = "Kiln";
  return {
    ...{ id, from: id, batch: id, batches: [id] },
    ...{ query: words, prompt: words, text: words, entity: name, page: name, name, topic: name, subject: name },
    ...{ conversation: "support", chat: "support", busy: false, user: "carol", agent: "user", folder: root },
    ...{
      path: join(root, "e.jsonl"),
      paths: [root],
      files: [],
      records: [],
      messages: [{ role: "user", content: words }],
    },
  };
}

const AIMED = ["id", "from", "batch", "entity", "prompt", "chat", "conversation", "user", "agent", "paths", "subject"];

/** Each operation with what it requires, with each choice that it offers, and aimed at each of the other's ids. */
function* callsFor(ids) {
  const values = valuesFor(ids[0]);
  for (const [name, { input }] of allOperations()) {
    const fields = Object.entries(input.shape);
    const choicesOf = (schema) =>
      (schema.options ?? schema.unwrap?.().options ?? []).filter((one) => typeof one === "string");
    const required = fields.filter(([, schema]) => !schema.safeParse(undefined).success);
    const base = Object.fromEntries(required.map(([field, schema]) => [field, choicesOf(schema)[0] ?? values[field]]));
    expect(
      Object.keys(base).filter((field) => base[field] === undefined),
      name,
    ).toEqual([]);
    const call = (more) => [name, { ...base, ...("path" in input.shape && { path: join(folder(), "e") }), ...more }];
    yield call({});
    for (const [field, schema] of fields) {
      if (["view", "action", "of"].includes(field)) yield* choicesOf(schema).map((choice) => call({ [field]: choice }));
      else if (field === "id" || field === "batch") yield* ids.map((id) => call({ [field]: id }));
      else if (AIMED.includes(field) && !(field in base)) yield call({ [field]: values[field] });
    }
  }
}

/** Everything that the walker is told, without the ids that it sent itself. */
async function walk(memory, ids) {
  const [told, refused] = [[], new Set(allOperations().map(([name]) => name))];
  for (const [name, input] of callsFor(ids)) {
    const result = await memory[METHODS[name]](input).catch((error) => error.toJSON());
    expect(result.code, `${name}: ${result.message}`).not.toBe("INTERNAL");
    if (!/concerns the whole store/.test(result.message)) refused.delete(name);
    const exported =
      name === "export" && result.path && input.format !== "markdown" ? readFileSync(result.path, "utf8") : "";
    const sent = JSON.stringify(input);
    const reply = ids
      .filter((id) => sent.includes(id))
      .reduce((text, id) => text.replaceAll(id, ""), JSON.stringify(result));
    told.push(`${name} ${reply}${exported}`);
  }
  expect([...refused].sort()).toEqual(WHOLE_STORE);
  return told;
}

async function expectNothingCrosses(owner, walker, ids) {
  const before = await recordsOf(owner);
  expect(JSON.stringify(before)).toContain(MARK);
  await walker.addMessages({
    chat: "support",
    messages: [{ role: "user", content: "We decided to use clay for Kiln." }],
  });
  const told = await walk(walker, ids);
  expect(told.filter((reply) => reply.includes("use clay")).length).toBeGreaterThan(3);
  expect(told.filter((reply) => [MARK, ...ids].some((trace) => reply.includes(trace)))).toEqual([]);
  expect(await recordsOf(owner)).toEqual(before);
}

describe.each(LEGS)("end users on $name", (leg) => {
  it("no operation shows or changes anything of another's, also after sleep and sync", {
    timeout: 600_000,
  }, async () => {
    const [store, second] = [await leg.create(), await leg.create()];
    const [memory, replica] = [await store.open(), await second.open()];
    const ids = await fill(memory.forUser("carol"));
    // Through a server, one walker holds a token that is bound to them.
    const bound = async (user) =>
      open(store.server.clientEnvironment(await store.server.token("user", { access: "owner", user })));
    await expectNothingCrosses(
      memory.forUser("carol"),
      store.server ? await bound(LOOKALIKES[0]) : memory.forUser(LOOKALIKES[0]),
      ids,
    );

    await memory.sleep({});
    expect(JSON.stringify((await memory.forUser("carol").library({})).entries)).toContain(MARK);
    await expectNothingCrosses(memory.forUser("carol"), memory.forUser(LOOKALIKES[1]), ids);

    const wish = { folder: folder(), plain: true };
    await memory.sync(wish);
    await replica.sync(wish);
    await replica.sleep({});
    await expectNothingCrosses(replica.forUser("carol"), replica.forUser(LOOKALIKES[2]), ids);
    for (const outer of [memory, replica])
      expect(JSON.stringify([await recordsOf(outer), await outer.wakeUp({}), await outer.status({})])).not.toContain(
        MARK,
      );
  });
});
