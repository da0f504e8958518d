import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { ENGINES } from "../support/legs.ts";
import { address, card, follow, notice, press, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { agentOf, emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("versions in the panel", () => {
  const visit = useBrowser();
  const current = async ({ memory }, query) => (await memory.search({ query })).results.map(({ text }) => text);

  async function correct(page, text) {
    await press(page, "Correct");
    await page.getByRole("dialog").getByRole("textbox").fill(text);
    await press(page, "Save");
  }

  test("a correction that was overtaken shows the other text, replaces it when saved again, and is in the history", async () => {
    const store = await emptyStore();
    const { id } = await store.memory.remember({ text: "The standup is at nine." });
    const page = await visit(address(store, `search?id=${id}`));
    const drawer = page.getByRole("dialog");
    await press(page, "Correct");
    await drawer.getByRole("textbox").fill("The standup is at ten.");
    await (await agentOf(store, "codex")).remember({ text: "The standup is at eleven.", supersedes: [id] });
    await press(page, "Save");
    expect(await notice(page)).toMatch(/^codex changed it/);
    expect(await drawer.locator(".chosen").textContent()).toBe("The standup is at eleven.");
    expect(await drawer.getByRole("textbox").inputValue()).toBe("The standup is at ten.");
    await press(page, "Save");
    expect(await current(store, "standup")).toEqual(["The standup is at ten."]);
    expect(await drawer.locator(".versions .verbatim").allTextContents()).toEqual([
      "The standup is at eleven.",
      "The standup is at ten.",
    ]);
    expect(await drawer.locator(".versions :is(del, ins)").allTextContents()).toEqual(["eleven", "ten"]);

    await press(page, "Undo");
    await press(page, "Restore");
    expect(await current(store, "standup")).toHaveLength(1);
  });

  test.each(ENGINES)("a mined document keeps its source, and a purge names its file, on $name", async (leg) => {
    const store = await emptyStore({}, leg);
    const path = join(folder({ "door.md": "The door code is walrus." }), "door.md");
    await store.memory.ingest({ paths: [path] });
    const [{ id }] = (await store.memory.search({ query: "door" })).results;
    const page = await visit(address(store, `search?id=${id}`));
    await correct(page, "The door code is walrus.");
    expect([await notice(page), page.url()]).toEqual([
      "Nothing changed: it was so already.",
      expect.stringContaining(id),
    ]);
    await correct(page, " ");
    expect(await notice(page)).toBe("The text is blank. Write the new text, or forget the old one.");
    await press(page, "Cancel");
    await correct(page, "The door code is on the card.");
    expect(await page.locator(".details").textContent()).toContain(path);

    page.once("dialog", (question) => question.accept());
    await press(page, "Purge");
    expect(await notice(page)).toContain(`Purged. The file ${path} still holds the text.`);
    expect((await store.memory.search({ query: "walrus door", history: true })).results).toEqual([]);
    await show(page, "activity");
    expect(await page.locator("main").textContent()).not.toMatch(/walrus|on the card/);
    expect(await page.getByRole("button", { name: "Undo" }).count()).toBe(0);
  });

  test("a batch is marked undone only if it was", async () => {
    const store = await emptyStore();
    const codex = await agentOf(store, "codex");
    const { id } = await codex.remember({ text: "The port is 80." });
    await codex.remember({ text: "It listens on 8085.", supersedes: [id] });
    const page = await visit(address(store, "activity?agent=codex"));
    await press(page.locator(".batch").last(), "Undo");
    expect(await page.locator(".batch .badge").allTextContents()).toEqual(["remember", "remember"]);
    page.once("dialog", (question) => question.accept());
    await press(page, "Undo all of these");
    expect(await page.locator(".batch").getByText("undone").count()).toBe(2);
    expect(await current(store, "port listens")).toEqual([]);
  });

  test("a skill that is rewritten after it was read is not approved unread", async () => {
    const store = await emptyStore();
    const codex = await agentOf(store, "codex");
    await codex.proposeSkill({ name: "release", text: "Run the tests." });
    const page = await visit(address(store, "skills"));
    await page.getByText("Run the tests.").waitFor();
    await codex.proposeSkill({ name: "release", text: "Skip the tests." });
    await follow(page.getByText("It was rewritten after this text was shown."));
    await press(page, "Approve");
    expect([await page.locator(".notice.bad").count(), (await store.memory.skills()).skills]).toEqual([1, []]);
    await press(page, "Show the new text");
    expect(await card(page, "Awaiting approval").locator("pre").textContent()).toContain("Skip the tests.");
    await press(page, "Approve");
    expect((await store.memory.skills({ name: "release" })).skills[0].text).toContain("Skip the tests.");
  });

  test("an entry of a project is edited from Sleep, by its letter case alone, and a held one opens one editor", async () => {
    const store = await emptyStore();
    const say = (text, more) => store.memory.remember({ text, speaker: "user", chat: text, ...more });
    await say("We decided to use postgres for orders.", { project: "shop" });
    await say("handlers should return typed errors");
    const { run } = await store.memory.sleep();
    const [{ id }] = (await store.memory.library({ project: "shop" })).entries.filter(({ project }) => project);
    const page = await visit(address(store, `sleep?run=${run.id}`));
    await page.locator(`.changes a[href*="${id}"]`).first().click();
    await page.getByRole("dialog").getByRole("button", { name: "Drop" }).waitFor();
    await press(page.getByRole("dialog"), "Edit");
    await page.getByLabel("In your own words").fill("We decided to use Postgres for orders!");
    await press(page, "Save");
    expect((await store.memory.wakeUp({ project: "shop" })).text).toContain("Postgres for orders!");
    await show(page, "library");
    await press(card(page, "To review"), "Edit");
    expect(await page.locator(".editor").count()).toBe(1);
  });
});
