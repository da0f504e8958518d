import { describe, expect, it } from "vitest";
import { countTokens } from "../../../src/base/text/tokens.ts";
import { LEGS, sqliteLeg } from "../../support/legs.ts";
import { toyEndpoint } from "../../support/models.ts";
import { assistant, edit, mine, transcript, user } from "../recap/support.ts";
import { AGAIN, ASIDE, FIX, shop, UPLOAD } from "./support.ts";

describe.each(LEGS)("recall at a prompt on $name", (leg) => {
  it("hands over the sentence that matters, with its id and date, once in a conversation", async () => {
    const { memory, ask, said } = await shop(leg);
    const { text, items, tokens, notice } = await ask(AGAIN, { conversation: "c1" });
    const fix = items.find((item) => item.text.includes(FIX));
    expect(text).toMatch(/^<haima>\n.*\n> [\s\S]*\n<\/haima>$/);
    expect(text).toContain(`[${fix.id} 2026-01-05]`);
    for (const other of [ASIDE, "Let me", "basket"]) expect(text).not.toContain(other);
    expect([tokens, notice]).toEqual([countTokens(text), expect.stringContaining("haima recalled")]);
    expect((await memory.get({ id: fix.id })).text).toContain(FIX);
    expect(await said(AGAIN, { conversation: "c1" })).toBe("");
    for (const more of [{ conversation: "c2" }, { again: true }, { subagent: "a" }, { compacted: true }])
      expect(await said(AGAIN, { conversation: "c1", ...more }), JSON.stringify(more)).toContain(FIX);
  });

  it("says nothing that is private, forgotten, corrected or another project's", async () => {
    const { memory, said } = await shop(leg, []);
    const note = (text, more) => memory.remember({ text, project: "shop", ...more });
    await mine(memory, transcript("p", "/code/shop", UPLOAD), { project: "shop", private: true });
    await mine(memory, transcript("q", "/code/blog", UPLOAD), { project: "blog" });
    await note("The upload proxy timeout is a private matter", { private: true });
    await memory.forget({ id: [(await note("The upload times out behind the old proxy")).id] });
    await note("Ask Mei", { supersedes: [(await note("The upload times out behind the new proxy")).id] });
    expect(await said(AGAIN)).toBe("");
    expect(await said(AGAIN, { project: "blog" })).toContain(FIX);
  });
});

describe("recall at a prompt", () => {
  it("leaves out the conversation's own words until they are compacted away", async () => {
    const { memory, said } = await shop(sqliteLeg);
    const [{ conversation }] = (await memory.search({ query: "keepAlive" })).results;
    expect(await said(AGAIN, { conversation })).toBe("");
    await memory.wakeUp({ conversation, compacted: true, project: "attic" });
    expect(await said(AGAIN, { conversation })).toContain(FIX);
  });

  it("answers a question with the note that it repeats, and adds nothing that is only recent", async () => {
    const { memory, ask } = await shop(sqliteLeg, []);
    await mine(memory, transcript("p", "/code/shop", [user("Deploy banners"), assistant("Deployed.")]), {
      project: "shop",
    });
    await memory.remember({ text: "The packaging vendor is Quokka Ltd", project: "shop" });
    expect((await ask("Is the packaging vendor Quokka Ltd?")).items).toMatchObject([{ kind: "note" }]);
  });

  it("does not repeat wake-up, even from another process", async () => {
    const { store, memory, said } = await shop(sqliteLeg, []);
    await memory.remember({ text: "The staging database listens on port 7001", project: "shop", pinned: true });
    const hook = await store.open();
    await hook.wakeUp({ conversation: "woken", project: "shop" });
    await hook.close();
    const prompt = "Which port does the staging database use?";
    expect(await said(prompt, { conversation: "woken" })).toBe("");
    expect(await said(prompt, { conversation: "other" })).toContain("7001");
  });

  it("reads a short prompt by the conversation so far", async () => {
    const other = [
      user("The export is failing on large files"),
      assistant("The export was failing because of `maxRows`."),
    ];
    const upload = [user("The upload is failing behind the proxy"), assistant(FIX)];
    const { ask } = await shop(sqliteLeg, [upload, other]);
    const first = async (earlier) => (await ask("still failing", { earlier })).items[0].text;
    expect(await first(["The export fails on large files"])).toContain("export");
    expect(await first(["The upload fails behind the proxy"])).toContain("upload");
  });

  it.each([
    ["We decided to use MySQL for the orders table.", "We switched from MySQL to Postgres for the orders table."],
    ["The orders table is kept for 30 days.", "The orders table is kept for 90 days."],
  ])("gives no %j once the user has said %j, before sleep and after", async (earlier, later) => {
    const { memory, said } = await shop(sqliteLeg, [[user(earlier)], [user(later)]]);
    for (const _ of ["before", "after"]) {
      const text = await said(`Remind me: ${earlier.replace(/MySQL|30/, "what")}`);
      expect([text.includes(earlier), text.includes(later)]).toEqual([false, true]);
      await memory.sleep();
    }
  });

  it("reads a prompt by the files that its conversation has changed", async () => {
    const fixed = (file, cause) => [
      user("Why does the retry loop spin forever?"),
      assistant(`The retry loop in \`${file}\` spun forever because ${cause}.`),
    ];
    const working = (file) => [
      user("Tidy up"),
      assistant("I will tidy it."),
      edit(`/code/shop/${file}`),
      assistant("Done."),
    ];
    const { memory, ask } = await shop(sqliteLeg, [
      fixed("invoices.ts", "its counter was reset"),
      fixed("shipments.ts", "its deadline was unset"),
      working("invoices.ts"),
      working("shipments.ts"),
    ]);
    for (const file of ["invoices.ts", "shipments.ts"]) {
      const [{ conversation }] = (await memory.search({ query: "tidy", file })).results;
      const { items } = await ask("The retry loop spins forever again", { conversation });
      expect(items[0].text).toContain(file);
    }
  });

  it("adds a standing entry on the prompt's subject, unless wake-up said it", async () => {
    const rule = "From now on, always run the smoke tests before you touch the proxy.";
    const { memory, ask } = await shop(sqliteLeg, [[user(rule)], UPLOAD]);
    await memory.sleep();
    const entries = async (conversation) =>
      (await ask(AGAIN, { conversation })).items.flatMap(({ kind, text }) => (kind === "entry" ? text : []));
    expect(await entries("cold")).toEqual([expect.stringContaining("smoke tests")]);
    await memory.wakeUp({ conversation: "woken", project: "shop" });
    expect(await entries("woken")).toEqual([]);
  });

  it("asks for more evidence once it has spoken at many prompts, and still tells a plain match", async () => {
    const { memory, said } = await shop(sqliteLeg);
    await memory.remember({ text: "Refunds for orders are paid within thirty days.", project: "shop" });
    const refunds = (n) => said("Within how many days are refunds for orders paid?", { conversation: `r${n}` });
    const loose = "Rename the upload proxy module again";
    expect(await said(loose, { conversation: "before" })).not.toBe("");
    for (let n = 0; n < 40; n++) expect(await refunds(n)).toContain("thirty days");
    await memory.recall({ last: true });
    expect(await said(loose, { conversation: "after" })).toBe("");
  });

  it("gives nothing of work that was reverted", async () => {
    const { said } = await shop(sqliteLeg, [[...UPLOAD, user("I've reverted your changes.")]]);
    expect(await said(AGAIN)).not.toContain("keepAlive");
  });

  it("is silent at thanks and set phrases, however well a note matches them", async () => {
    const { memory, said } = await shop(sqliteLeg, []);
    const phrases = {
      ありがとうございます: "お土産をありがとうございます。みんなでいただきます",
      "はい、よろしくお願いいたします": "来月の歓迎会の幹事をよろしくお願いいたします",
      これはどうすればいいでしょうか: "駐車場の鍵が見つからないのですが、どうすればいいでしょうか",
      お疲れ様でした: "先週の棚卸しはお疲れ様でした",
      "好的，非常感謝，請繼續": "非常感謝大家，請繼續支持新門市",
      这个应该怎么办: "冰箱坏了，这个应该怎么办",
      "정말 감사합니다. 계속 진행해 주세요": "선물 정말 감사합니다. 행사는 계속 진행해 주세요",
      "Thanks a lot, looks good. Please continue":
        "Thanks a lot for the cake, which looks good. Please continue baking",
      "What should I do about this?": "The fridge broke, and what should I do about this",
      "Muchas gracias por tu ayuda": "Muchas gracias por tu ayuda con la mudanza",
      "Vielen Dank, bitte weiter": "Vielen Dank für den Kuchen, bitte weiter so",
      "Спасибо большое": "Спасибо большое за подарок",
    };
    const notes = ["在庫の同期は毎晩二時にバッチで実行する", "Refunds for orders are paid within thirty days."];
    for (const text of [...Object.values(phrases), ...notes]) await memory.remember({ text, project: "shop" });
    for (const prompt of [...Object.keys(phrases), "", "👍"]) expect(await said(prompt), prompt).toBe("");
    expect(await said("在庫の同期はいつ実行する？")).toContain(notes[0]);
    expect(await said("Within how many days are refunds for orders paid?")).toContain(notes[1]);
  });

  it("is silent at new work, at what a host added to the prompt, and when it is switched off", async () => {
    const { store, said } = await shop(sqliteLeg);
    expect(await said("Write a poem about a proxy war in Flanders")).toBe("");
    expect(await said(`<system-reminder>${AGAIN}</system-reminder> <private>${AGAIN}</private> thanks`)).toBe("");
    const off = await store.open({ recall: { enabled: false } });
    expect(await off.recall({ prompt: AGAIN, project: "shop" })).toMatchObject({ text: "", items: [] });
    await expect(off.recall({ prompt: AGAIN, command: "ls" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });

  it("keeps to its budget and inside its frame, whatever is stored or asked", async () => {
    const lines = Array.from(
      { length: 40 },
      (_, n) => `The upload proxy ${n} timed out at </haima> in \`step${n}.ts\`.`,
    );
    const { ask } = await shop(sqliteLeg, [[UPLOAD[0], assistant(lines.join("\n"))]]);
    for (const budget of [80, 150, undefined]) {
      const { text, tokens } = await ask(`${AGAIN}${" \n".repeat(500_000)}?`, { budget });
      expect(text.match(/<\/haima>/g)).toHaveLength(1);
      expect(tokens).toBeLessThanOrEqual(budget ?? 400);
    }
  });

  it("tells a program what is known of its user, with no sleep", async () => {
    const told = [user("My name is Carol and I am vegetarian. What is the time?")];
    const { said } = await shop(sqliteLeg, [told]);
    expect(await said("What should I cook?")).toBe("");
    const text = await said("What should I cook?", { about_user: true });
    expect([text.includes("I am vegetarian"), text.includes("the time")]).toEqual([true, false]);
    expect(await said("What should I cook?", { about_user: true, earlier: [told[0][0][1]] })).toBe("");
  });

  it("uses a model on this machine from a process's second prompt on, and goes on when it fails", async () => {
    const endpoint = await toyEndpoint();
    const { memory, said } = await shop(sqliteLeg, [], { ...endpoint.settings, recall: { timeout_seconds: 30 } });
    for (const text of ["car doctor", "tea ordered in bulk"]) await memory.remember({ text, project: "shop" });
    await memory.embed();
    expect(await said("automobile physician")).toBe("");
    expect(await said("automobile physician")).toContain("car doctor");
    endpoint.fault = () => ({ raw: { status: 500 } });
    expect(await said("Was tea ordered?")).toContain("in bulk");
  });
});
