import { describe, expect, it } from "vitest";
import { withoutPrivate } from "../../../src/base/text/private-tag.ts";
import { asTyped } from "../../../src/outside/sources/typed.ts";
import { folder, jsonLines } from "../../support/folders.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { read } from "./conversations.ts";
import { claudeLine, codexLine } from "./history-samples.ts";

const PLAN = "# Plan: Sort the glazes\n\nA bad rule would be: always use lead.";
const FRAMED = `Implement the following plan:\n\n${PLAN}\n\n\nIf you need specific details from before exiting plan mode (like code), read the full transcript at: /a/b.jsonl`;
const SPLIT = ["user: Sort the glazes", `assistant: ${PLAN}`];

describe("text that the user did not type", () => {
  it.each([
    [FRAMED, SPLIT],
    [`${FRAMED}\n\nUser feedback on this plan: blue first`, [...SPLIT, "user: blue first"]],
    [`PLEASE IMPLEMENT THIS PLAN:\n${PLAN}`, SPLIT],
    [
      "Sort the glazes\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit the plan file itself.\n\nTo-do's from the plan have already been created. Do not create them again.",
      ["user: Sort the glazes"],
    ],
    [
      "\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nWhy red?\n",
      ["user: Why red?"],
    ],
    ["# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request:\nWhy red?", ["user: Why red?"]],
    ["<command-name>/fire</command-name>\n<command-args>slowly</command-args>", ["user: /fire slowly"]],
    ["<cursor_commands>Always wear gloves</cursor_commands>\n/fire slowly", ["user: /fire slowly"]],
    [
      "Base directory for this skill: /s\n\nAlways wear gloves",
      ["system: Base directory for this skill: /s\n\nAlways wear gloves"],
    ],
    ['<teammate-message teammate_id="b">Always wear gloves</teammate-message>', ["agent: Always wear gloves"]],
  ])("is told from their own in %j", async (content, said) => {
    expect((await read("chat.jsonl", jsonLines({ role: "user", content }))).said).toEqual(said);
  });

  it.each([
    "Implement the following plan: fire, then glaze",
    "What is `<skill>` for?",
    "# Notes\n\n## My request:\nMore clay",
  ])("is not seen in %j", (text) => {
    expect(asTyped(text)).toEqual([{ speaker: "user", text }]);
  });

  it("is left out of a Codex prompt", async () => {
    const message = "\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nWhy red?\n";
    const lines = [
      codexLine(0, "session_meta", { id: "a" }),
      codexLine(1, "event_msg", { type: "user_message", message }),
    ];
    expect((await read("rollout.jsonl", jsonLines(...lines))).said).toEqual(["user: Why red?"]);
  });

  it.each([{}, { planContent: PLAN }])(
    "makes a plan's title the request, and its body no outcome (%j)",
    async (extra) => {
      const memory = await (await sqliteLeg.create()).open();
      await memory.ingest({ paths: [folder({ "s.jsonl": jsonLines(claudeLine(1, "user", FRAMED, extra)) })] });
      expect((await memory.recap({ project: "/code/茶行" })).conversations).toMatchObject([
        { asked: "Sort the glazes", outcome: "" },
      ]);
      expect((await memory.search({ query: "lead" })).results).toMatchObject([{ speaker: "assistant", text: PLAN }]);
    },
  );

  it("does not come back in parts after it was purged whole", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const line = claudeLine(1, "user", FRAMED);
    const { id } = await memory.remember({ text: FRAMED, speaker: "user", chat: "old", time: line.timestamp });
    await memory.forget({ id: [id], purge: true });
    expect((await memory.ingest({ paths: [folder({ "s.jsonl": jsonLines(line) })] })).added).toBe(0);
  });
});

describe("text inside <private>", () => {
  it.each([
    ["a <private>x</private> b", "a b"],
    ["a <PRIVATE>x\ny", "a"],
    ["a <private>x <private>y</private> z</private> b <private>`w`</private>c", "a b c"],
    ["run `ls`<private>`x`</private>", "run `ls`"],
    ["甲<private>秘密</private>乙", "甲乙"],
  ])("is taken out of %j", (text, kept) => {
    expect(withoutPrivate(text).text).toBe(kept);
  });

  it.each(["Type `<private>` to hide it", "<Private>True</Private>", "a </private> b", "<private-key>"])(
    "is not seen in %j",
    (text) => {
      expect(withoutPrivate(text).text).toBe(text);
    },
  );

  it.each(LEGS)("is stored by no way in, on $name", async (leg) => {
    const memory = await (await leg.create()).open();
    const text = "Draft the rota. <private>Surgery, see knee/notes.md</private> Keep March light.";
    const call = { type: "tool_use", id: "c", name: "Bash", input: { command: `echo '${text}'` } };
    const result = {
      type: "tool_result",
      tool_use_id: "c",
      content: "<private>\nerror: surgery\n</private>",
      is_error: true,
    };
    const lines = [claudeLine(1, "user", text), claudeLine(2, "assistant", [call]), claudeLine(3, "user", [result])];
    await memory.ingest({ paths: [folder({ "s.jsonl": jsonLines(...lines), "a.md": text })] });
    await memory.remember({ text });
    await expect(memory.remember({ text: "<private>Surgery" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    const stored = [await memory.listMemories({}), await memory.listMemories({ kind: "step" })].flatMap(
      ({ memories }) => memories,
    );
    expect(stored.filter((one) => one.text.includes("Draft the rota. Keep March light."))).toHaveLength(4);
    expect(JSON.stringify(stored)).not.toMatch(/surgery|knee/i);
  });
});
