import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, jsonLines, repository, writeFiles } from "../../support/folders.ts";
import { ENGINES, LEGS, sqliteLeg } from "../../support/legs.ts";
import { mockServer } from "../../support/models.ts";
import { assistant, DAY, edit, leftOff, MONDAY, mine, recaps, todos, tool, transcript, user } from "./support.ts";

const refunds = (root) => [
  user("Add refunds to the payment service"),
  assistant("I'll start with the model."),
  todos({ "Add the refund model": "in_progress", "Document the refund endpoint": "pending" }),
  edit(join(root, "src/Refund.ts")),
  edit("/etc/outside.conf"),
  tool("Write", { file_path: join(root, "src/refused.ts") }, "denied", true),
  tool("Read", { file_path: join(root, "src/read.ts") }),
  tool("Bash", { command: 'git commit -am "Add the refund model"' }, "[refunds 1a2b3c4] Add the refund model\n 1 file"),
  todos({ "Add the refund model": "completed", "Document the refund endpoint": "pending" }),
  assistant("Refunds are stored in their own table.\n\nNext steps:\n1. Tell the billing team"),
];
const cache = [user("把快取改成 Redis"), edit("lib/cache.ts"), assistant("已把快取改成 Redis，測試全部通過。")];

async function week(leg, settings = {}) {
  const root = repository({ "src/Refund.ts": "" });
  const store = await leg.create({ now: () => MONDAY + 2 * DAY, ...settings });
  const memory = await store.open({ directory: root, agent: "claude-code" });
  const paths = [
    transcript("s1", root, refunds(root), { branch: "refunds" }),
    transcript("s2", root, cache, { at: MONDAY + DAY }),
  ];
  for (const path of paths) await mine(memory, path);
  return { root, store, memory, paths };
}

const askedIn = async (memory, input) => (await recaps(memory, input)).map(({ asked }) => asked);

describe.each(LEGS)("recaps on $name", (leg) => {
  it("tells each conversation's work, newest first, and finds it by period, branch and file", async () => {
    const { memory, root } = await week(leg);
    const [second, first] = await recaps(memory);
    expect(first).toMatchObject({
      agent: "claude-code",
      branch: "refunds",
      started: "2026-01-05T03:00:00Z",
      asked: "Add refunds to the payment service",
      outcome: "Refunds are stored in their own table.",
      unfinished: true,
      next: ["Document the refund endpoint", "Tell the billing team"],
      files: ["src/Refund.ts"],
      commits: ["1a2b3c4 Add the refund model"],
    });
    expect(second).toMatchObject({ outcome: "已把快取改成 Redis，測試全部通過。", unfinished: false, next: [] });

    const files = [
      "src/Refund.ts",
      "refund.ts",
      "src",
      "./src/Refund.ts",
      "src\\Refund.ts",
      join(root, "src/Refund.ts"),
    ];
    for (const input of [
      { since: "Monday", until: "monday" },
      { branch: "refunds" },
      { branch: "FUND" },
      { file: "fund.t" },
      ...files.map((file) => ({ file })),
    ])
      expect(await askedIn(memory, input), JSON.stringify(input)).toEqual([first.asked]);
    for (const input of [{ file: "%" }, { file: "src/read.ts" }, { branch: "%" }, { branch: "work" }])
      expect(await askedIn(memory, input)).toEqual([]);
    for (const file of [".", "./", root]) expect(await askedIn(memory, { file })).toEqual([second.asked, first.asked]);
    expect(await askedIn(memory, { since: "2026-01-06" })).toEqual([second.asked]);
    expect(await memory.recap({ limit: 1 })).toMatchObject({ conversations: [second], next_offset: 1 });
    expect((await memory.browse({ view: "recap", file: "cache.ts" })).conversations).toEqual([second]);
  });
});

describe.each(ENGINES)("what a recap never shows, on $name", (leg) => {
  it.each([{}, { purge: true, yes: true }])("drops a message and its work once it is forgotten (%o)", async (how) => {
    const { memory, paths } = await week(leg);
    const { results } = await memory.search({ query: "start with the model" });
    const [, { sources }] = await recaps(memory);
    await memory.forget({ id: [results[0].id, sources[0]], ...how });
    await mine(memory, paths[0]);
    const shown = JSON.stringify([await memory.recap(), await leftOff(memory)]);
    expect(shown).toContain("their own table");
    expect(shown).not.toMatch(/payment service|refund endpoint|Refund\.ts|1a2b3c4/);
    expect(await recaps(memory, { file: "Refund.ts" })).toEqual([]);
  });

  it("keeps a private conversation to its agent, and an isolated project to itself", async () => {
    const { memory, store, root } = await week(leg);
    const secret = [user("Plan the surprise"), edit("party.md"), todos({ "Order the cake": "pending" })];
    await mine(memory, transcript("s3", root, secret, { at: MONDAY + DAY + 60_000 }), { private: true });
    const other = await store.open({ directory: root, agent: "codex" });
    const seenBy = async (one) =>
      JSON.stringify([await one.recap(), await leftOff(one), await recaps(one, { file: "party.md" })]);
    expect(await seenBy(memory)).toContain("Order the cake");
    expect(await seenBy(other)).not.toMatch(/surprise|cake|party/);

    const stranger = await store.open({ directory: repository() });
    expect(await recaps(stranger)).toHaveLength(2);
    await memory.isolateProject({ project: root });
    expect(await recaps(stranger, { all: true })).toEqual([]);
  });
});

describe("recaps", () => {
  it("drop an item that a later conversation finished, as wake-up does", async () => {
    const { memory, root } = await week(sqliteLeg);
    const done = [user("Carry on"), todos({ "Document the refund endpoint": "completed" }), assistant("It is there.")];
    await mine(memory, transcript("s3", root, done, { at: MONDAY + 1.5 * DAY }));
    expect((await recaps(memory)).at(-1).next).toEqual(["Tell the billing team"]);
    expect(await leftOff(memory)).toMatch(/^(?![\s\S]*Document the refund)[\s\S]*Tell the billing team/);
  });

  it("tell of a conversation that spans branches and days only what bears on the filter", async () => {
    const [root, into] = [repository(), folder()];
    const memory = await (await sqliteLeg.create()).open({ directory: root });
    const first = transcript("s1", root, refunds(root), { branch: "refunds" });
    const second = transcript("s1", root, cache, { at: MONDAY + DAY, branch: "redis" });
    const later = readFileSync(second, "utf8").replace(/"(uuid|parentUuid|id)":"(?!toolu)/g, '"$1":"later-');
    await mine(memory, join(writeFiles(into, { "s1.jsonl": readFileSync(first, "utf8") + later }), "s1.jsonl"));
    expect(await recaps(memory)).toMatchObject([{ branch: "redis", files: ["src/Refund.ts", "lib/cache.ts"] }]);
    for (const input of [{ branch: "refund" }, { file: "Refund.ts" }])
      expect(await recaps(memory, input)).toMatchObject([
        { branch: "refunds", asked: "Add refunds to the payment service", files: ["src/Refund.ts"] },
      ]);
  });

  it("leave out work done in a pause or an excluded folder, and redact to-dos", async () => {
    const root = repository();
    const pause = [4, 6].map((second) => new Date(MONDAY + second * 1000).toISOString()).join("/");
    const store = await sqliteLeg.create({ capture: { pauses: [pause], exclude: [join(root, "hr")] } });
    const memory = await store.open({ directory: root });
    const key = `ghp_${"aB3dE6gH9".repeat(4)}`;
    const steps = [user("Tidy up"), edit("a.ts"), assistant("First part."), edit("paused.ts"), user("And the rest")];
    await mine(memory, transcript("s1", root, [...steps, edit("hr/pay.csv"), todos({ [`Rotate ${key}`]: "pending" })]));
    const [recap] = await recaps(memory);
    expect(recap).toMatchObject({ files: ["a.ts"], next: [expect.stringContaining("Rotate")] });
    expect(JSON.stringify(recap)).not.toContain(key);
  });

  it("gain the work that is read later, with no second copy of a message", async () => {
    const [root, into] = [repository({ "app/.keep": "" }), folder()];
    const memory = await (await sqliteLeg.create()).open({ directory: root });
    const steps = [user("Rename the flag"), assistant("Renaming it now.")];
    const read = () => mine(memory, transcript("s1", join(root, "app"), steps, { into }));
    await read();
    steps.push(edit("flags.ts"), tool("TaskCreate", { subject: "Rename" }, "Task #1 created successfully: Rename"));
    steps.push(tool("TaskCreate", { subject: "Update the docs" }, "Task #2 created successfully: Update the docs"));
    expect(await read()).toMatchObject({ added: 0 });
    expect(await recaps(memory, { file: "app/flags.ts" })).toMatchObject([
      { messages: 2, unfinished: true, files: ["app/flags.ts"], next: ["Rename", "Update the docs"] },
    ]);
    steps.push(assistant("The flag is renamed."), tool("TaskUpdate", { taskId: "1", status: "completed" }));
    await read();
    expect(await recaps(memory)).toMatchObject([{ files: ["app/flags.ts"], next: ["Update the docs"] }]);
  });

  it.each([
    [
      "Let me look.\n\nThe port was taken. I moved it to 7002.\n\nLet me know if you need more.",
      "The port was taken. I moved it to 7002.",
      false,
      [],
    ],
    [
      "The cause is a stale lock. Now let me remove it:",
      "The cause is a stale lock. → Now let me remove it:",
      true,
      [],
    ],
    [
      "我先看看設定。已改好埠號。\n\n## 下一步\n- 重啟服務\n  - 先備份\n- 通知大家",
      "已改好埠號。",
      false,
      ["重啟服務", "通知大家"],
    ],
    ["設定を確認します。\n```sh\ncat a\n```\nポートを変更しました。", "ポートを変更しました。", false, []],
    ["Moved it.\n- [x] Change the port\n- [ ] Restart nginx", "Moved it. Change the port", false, ["Restart nginx"]],
    ["I'll free the port.\n```bash\nfuser -k 80/tcp\n```", "I'll free the port.", true, []],
    ["Let me read it.\n```ini\nport = 80```\nI moved it to 7002.", "I moved it to 7002.", false, []],
    ["The fix is to move it:", "The fix is to move it:", true, []],
    ["Moved it.\n\n## Optional extras\n- Add a health check", "Moved it.", false, []],
    [
      "I see.\n\nIt is taken. That can only be because the other",
      "It is taken. → That can only be because the other",
      true,
      [],
    ],
    ["Here it is.\n```markdown\n```\n- [ ] Sample\n```\nEnd```\nMoved it.", "Here it is. Moved it.", false, []],
    [
      "I moved it to 7002. The change is staged, but not committed.",
      "I moved it to 7002. The change is staged, but not committed.",
      false,
      ["The change is staged, but not committed."],
    ],
    [
      "I moved it to 7002. Should nginx listen there too?",
      expect.stringContaining("7002"),
      false,
      ["Should nginx listen there too?"],
    ],
    ["I moved it to 7002. Is there anything else that I can do?", "I moved it to 7002.", false, []],
    ["已改成 7002。請你確認防火牆的設定。", "已改成 7002。請你確認防火牆的設定。", false, ["請你確認防火牆的設定。"]],
  ])("tell the result from the narration in %j", async (reply, outcome, unfinished, next) => {
    const memory = await (await sqliteLeg.create()).open();
    await mine(
      memory,
      transcript("s1", "/gone", [user("hi"), user("Fix the port"), assistant(reply), user("Thanks!")]),
    );
    expect(await recaps(memory)).toMatchObject([{ asked: "Fix the port", outcome, unfinished, next }]);
  });

  it("keep what was done in a long report, and the last achievement before a slight ending", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const background = "The scheduler has many parts that bear on this. ".repeat(40);
    const draft = "```markdown\n# Notes\n```console\nstray output\n```\n```";
    const report = `${background}I replaced the \`src/**/lock.ts\` files. ${background}\n${draft}`;
    await mine(
      memory,
      transcript("s1", "/gone", [user("Fix it"), assistant(report), user("Push"), assistant("Pushed.")]),
    );
    const [{ outcome }] = await recaps(memory);
    expect(outcome).toMatch(/I replaced the `src\/\*\*\/lock.ts` files\..* → Pushed\.$/);
    expect(outcome).not.toContain("stray");
  });

  it("name the host and the messages that hold the work, and let no greeting displace it in wake-up", async () => {
    const root = repository({});
    const memory = await (await sqliteLeg.create({ now: () => MONDAY + 2 * DAY })).open({ directory: root });
    await mine(memory, transcript("s1", root, refunds(root)));
    await mine(memory, transcript("s2", root, [user("thanks"), assistant("You are welcome!")], { at: MONDAY + DAY }));
    expect((await memory.wakeUp()).text).toContain("Unfinished: Add refunds");
    const [, { sources }] = await recaps(memory, { agent: "claude-code" });
    await memory.forget({ id: sources });
    expect(JSON.stringify(await recaps(memory))).not.toMatch(/Document the refund|1a2b3c4/);
    expect((await memory.recap({ project: "nowhere" })).cause).toMatch(/project named "nowhere"/);
  });

  it("divide a conversation at a long break, and leave people's own chats out", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const said = (role, content, day) => ({ role, content, timestamp: MONDAY + day * DAY });
    const days = [0, 1].flatMap((day) => [
      said("user", `Do job ${day}`, day),
      said("assistant", `Job ${day} ran.`, day),
    ]);
    await mine(
      memory,
      folder({ "a.jsonl": jsonLines(...days), "b.jsonl": jsonLines(said("Mei", "Lunch?", 0), said("Jun", "Yes", 0)) }),
    );
    expect(await recaps(memory)).toMatchObject([
      { asked: "Do job 0 → Do job 1", parts: [{ outcome: "Job 0 ran." }, { outcome: "Job 1 ran." }] },
    ]);
    expect((await recaps(memory, { until: "2026-01-05" }))[0].parts).toMatchObject([{ asked: "Do job 0" }]);
  });

  it("are reworded by a model on request, and keep their own words when it fails", async () => {
    let content = '{"asked": "Use Redis", "outcome": "It does"}';
    const model = await mockServer(() => ({ choices: [{ message: { content }, finish_reason: "stop" }] }));
    const { memory } = await week(sqliteLeg, { llm: { url: model.url, model: "mock" } });
    expect(await recaps(memory, { limit: 1, reword: true })).toMatchObject([{ asked: "Use Redis", reworded: true }]);
    content = "Sorry";
    expect(await memory.recap({ limit: 1, reword: true })).toMatchObject({
      conversations: [{ asked: "把快取改成 Redis" }],
      degraded: expect.stringContaining("Not all"),
    });
  });
});

describe.each(ENGINES)("search knows the work on $name", (leg) => {
  it("filters by file and branch, and marks a hit from another branch", async () => {
    const { memory } = await week(leg);
    const hits = async (input) => (await memory.search({ query: "refunds Redis", kind: "message", ...input })).results;
    const ofFile = await hits({ file: "Refund.ts" });
    expect(ofFile.map(({ other_branch }) => other_branch)).toEqual(["refunds", "refunds"]);
    const steps = await hits({ file: "Refund.ts", kind: "step" });
    expect(new Set(steps.map(({ other_branch }) => other_branch))).toEqual(new Set(["refunds"]));
    expect((await hits({ branch: "main" })).map(({ other_branch }) => other_branch)).toEqual([undefined, undefined]);
  });

  it("answers a question about what was done with recaps", async () => {
    const { memory } = await week(leg);
    const asked = async (query) => (await memory.search({ query })).recaps?.map((recap) => recap.asked.slice(0, 3));
    for (const query of [
      "What did I do yesterday?",
      "what were we working on yesterday",
      "我昨天做了什麼？",
      "昨天我们干了啥",
      "昨日何をした？",
      "何を昨日やった？",
      "昨日、何を してた？",
    ])
      expect(await asked(query), query).toEqual(["把快取"]);
    for (const query of ["What happened on Monday?", "週一做了哪些事"])
      expect(await asked(query), query).toEqual(["Add"]);
    for (const query of ["Where did I leave off?", "上次做到哪了"]) expect(await asked(query), query).toHaveLength(2);
    for (const query of ["What did I do about refunds yesterday?", "昨天快取改了什麼", "summary"])
      expect(await asked(query), query).toBeUndefined();
  });
});
