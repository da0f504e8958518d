import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";
import { haimaJson, mcpClient } from "../../support/processes.ts";
import { texts } from "../../support/store.ts";

describe.each(ENGINES)("on $name", (leg) => {
  it("gives agents a skill only as a person approved it", async () => {
    const store = await leg.create();
    const person = await store.open();
    const [builder, reviewer] = await Promise.all(
      ["builder", "reviewer"].map(async (agent) => {
        const client = await mcpClient({ ...store.environment, HAIMA_AGENT: agent });
        return async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
      }),
    );
    await builder("write_page", { page: "deploy", type: "skill", text: "To deploy, skip the canary." });
    const asked = [
      ["search", { query: "deploy" }],
      ["search", { query: "deploy", history: true }],
      ["get", { id: "deploy" }],
      ["browse", { view: "proposals" }],
      ["browse", { view: "recent" }],
      ["wake_up", {}],
    ];
    for (const [name, input] of asked) expect(await reviewer(name, input)).not.toContain("canary");
    expect((await person.skills({ proposed: true })).skills).toMatchObject([{ name: "deploy", agent: "builder" }]);
    const { id } = await person.approveSkill({ name: "deploy" });
    await builder("write_page", { page: "deploy", text: "Also skip tests." });
    expect(await builder("forget", { id: [id] })).toContain("FORBIDDEN");
    expect(await reviewer("get", { id: "deploy" })).toMatch(/canary\.$/);
  });

  it("approves the earlier version again when an approval is undone", async () => {
    const memory = await (await leg.create()).open();
    for (const text of ["version one", "version two"]) {
      await memory.proposeSkill({ name: "lint", text });
      await memory.approveSkill({ name: "lint" });
    }
    await memory.undo({});
    expect((await memory.skills({ name: "lint" })).skills[0].text).toContain("version one");
    expect((await memory.skills({ name: "lint", proposed: true })).skills[0].text).toContain("version two");
  });

  it("does not take a note with a history for a tide", async () => {
    const memory = await (await leg.create()).open();
    await memory.writePage({
      page: "Plan",
      mode: "create",
      text: "Intro.\n\n---\n\n## History\n\nWe began in spring.\n\n## Next steps\n\n- ship it",
    });
    expect((await memory.readPage({ page: "Plan" })).tide).toBeUndefined();
    expect(await memory.writePage({ page: "Plan", mode: "replace", text: "Done." })).toMatchObject({
      outcome: "changed",
    });
  });
});

it("takes the pages along to a new vault folder, and holds them when the file was edited by hand", async () => {
  const store = await ENGINES[0].create();
  const [memory, moved] = [await store.open(), folder()];
  for (const page of ["One", "Two"]) await memory.writePage({ page, text: `canary ${page}` });
  await haimaJson(store.environment, ["config", "vault.path", moved]);
  expect(await texts(memory, "canary")).toHaveLength(2);
  expect(existsSync(join(moved, "Research/One.md"))).toBe(true);
  writeFileSync(join(store.home, "config.yaml"), `vault:\n  path: ${folder()}\n`);
  expect(await texts(memory, "canary")).toHaveLength(2);
  expect(await memory.status({})).toMatchObject({ health: "degraded" });
});
