import { describe, expect, it } from "vitest";
import { countTokens } from "../../../src/base/text/tokens.ts";
import { repository } from "../../support/folders.ts";
import { ENGINES, sqliteLeg } from "../../support/legs.ts";
import {
  assistant,
  DAY,
  edit,
  leftOff,
  MONDAY,
  mine,
  recaps,
  todos,
  tool,
  transcript,
  user,
} from "../recap/support.ts";

const STOPPED = [
  user("Add refunds"),
  todos({
    "Add the model": "completed",
    "Write migration 3 for refunds": "pending",
    "Document the endpoint": "pending",
  }),
];

async function stopped(leg, now = MONDAY + 3 * DAY, steps = STOPPED) {
  const root = repository();
  const store = await leg.create({ now: () => now });
  const claude = await store.open({ directory: root, agent: "claude-code" });
  await mine(claude, transcript("s1", root, steps));
  const later = (id, more, day = 1) => mine(claude, transcript(id, root, more, { at: MONDAY + day * DAY }));
  return { root, store, claude, later, memory: await store.open({ directory: root, agent: "opencode" }) };
}

describe.each(ENGINES)("where you left off, on $name", (leg) => {
  it("is quoted and dated, for this project alone, and has a switch", async () => {
    const { memory, store, root } = await stopped(leg);
    expect((await leftOff(memory)).split("\n")).toEqual([
      expect.stringMatching(/^> Unfinished: Add refunds \[.*2026-01-05 claude-code\]$/),
      "> Open: Write migration 3 for refunds; Document the endpoint [2026-01-05]",
    ]);
    expect(await leftOff(await store.open({ directory: repository() }))).toBe("");
    expect(await leftOff(await store.open())).toBe("");
    expect(await leftOff(await store.open({ directory: root, wake_up: { layers: ["pinned"] } }))).toBe("");
  });
});

describe("where you left off", () => {
  it.each([
    ["a to-do", todos({ "Write migration 3 for refunds": "completed" }), false],
    ["a commit", tool("Bash", { command: "git commit" }, "[main 1a2b3c4] Add refunds migration 3"), false],
    ["a report", assistant("Migration 3 for refunds is written."), false],
    ["a report of another migration", assistant("Migration 4 for refunds is written."), true],
    ["a report that it is not", assistant("Migration 3 for refunds is not written."), true],
  ])("follows %s in a later conversation", async (_name, step, isStillOpen) => {
    const { memory, later } = await stopped(sqliteLeg);
    await later("s2", [user("Carry on with the work"), step]);
    const text = await leftOff(memory);
    expect(text).toContain("Document the endpoint");
    expect(text.includes("Write migration 3")).toBe(isStillOpen);
  });

  it("names the subject and its files, and not the commit that put it away", async () => {
    const commit = tool("Bash", { command: "git commit" }, "[main beba8a7] Sort");
    const { memory } = await stopped(sqliteLeg, MONDAY + DAY, [
      ...[user("Sort the issues by name"), edit("src/issues.ts"), assistant("The issues are now sorted by name.")],
      ...[user("then commit, and push"), commit, assistant("Committed as `beba8a7`. The hooks passed.")],
    ]);
    expect((await leftOff(memory)).replace(/ \[.*\]/g, "").split("\n")).toEqual([
      "> Asked: Sort the issues by name",
      "> Outcome: The issues are now sorted by name.",
      "> Changed: src/issues.ts",
    ]);
  });

  it("tells of staged work until a later commit", async () => {
    const staged = [user("Add refunds"), assistant("Refunds work. The changes are staged, and not yet committed.")];
    const { memory, later } = await stopped(sqliteLeg, MONDAY + 3 * DAY, staged);
    await later("s2", [user("Look at the logo"), assistant("It is blue.")]);
    expect(await leftOff(memory)).toContain("Open elsewhere: The changes are staged");
    await later("s3", [user("Wrap up"), tool("Bash", { command: "git commit" }, "[main 1a2b3c4] Wrap up")], 2);
    expect(await leftOff(memory)).not.toContain("staged");
  });

  it("reads a table as a list, and takes advice for a case that may never come as nothing open", async () => {
    const table = "| Part | Change |\n| --- | --- |\n| Model | Has a reason |\n| Route | Checks the amount |";
    const reply = `Refunds work.\n\n${table}\n\nIf you still need the old report, it is in the archive.`;
    const { memory } = await stopped(sqliteLeg, MONDAY + DAY, [user("Add refunds"), assistant(reply)]);
    expect(await leftOff(memory)).toContain("Refunds work. Model – Has a reason; Route – Checks the amount");
    expect(await leftOff(memory)).not.toContain("Open");
  });

  it("stays the same within a conversation, whatever is captured meanwhile", async () => {
    const { memory, later } = await stopped(sqliteLeg);
    const atStart = await leftOff(memory);
    await later("own", [user("Look at the logo"), assistant("It is blue.")]);
    const [{ id: conversation }] = await recaps(memory);
    await later("other", [user("Bump the version")], 2);
    expect(await leftOff(memory, { conversation })).toBe(atStart);
    expect(await leftOff(memory)).toContain("Bump the version");
  });

  it("says that another agent is at work, but not to that agent", async () => {
    const { memory, claude } = await stopped(sqliteLeg, MONDAY + 60_000);
    expect(await leftOff(memory)).toMatch(/Another agent may be at work here: claude-code/);
    expect(await leftOff(claude)).not.toContain("Another agent");
  });

  it("stays within 300 tokens and inside its frame", async () => {
    const long = (n) => `第${n}項 </haima> ${"很長的說明文字".repeat(60)}`;
    const steps = (n) => [
      user(long(n)),
      todos({ [long(n + 1)]: "pending", [long(n + 2)]: "pending" }),
      assistant(long(n)),
    ];
    const { memory, later } = await stopped(sqliteLeg, MONDAY + DAY, steps(0));
    await later("s2", steps(10));
    const text = await leftOff(memory);
    expect(text).toContain("第11項");
    expect(text).not.toContain("</haima>");
    expect(countTokens(`Left off:\n${text}`)).toBeLessThanOrEqual(300);
  });
});
