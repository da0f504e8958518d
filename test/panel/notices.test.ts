import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { address, card, notice, press, settled, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("the panel's notices", () => {
  const visit = useBrowser();

  test("one names its subject, is a press of Tab from Undo, undoes only its own, and leaves with its view", async () => {
    const store = await emptyStore();
    const text = async (name) => (await store.memory.readPage({ page: name })).body.trim();
    for (const name of ["One", "Two"]) await store.memory.writePage({ page: name, text: "Old.", mode: "create" });
    const page = await visit(address(store));
    const edit = async (name) => {
      await show(page, `pages?page=${name}`);
      await press(page, "Edit");
      await page.getByLabel("Markdown").fill((await page.getByLabel("Markdown").inputValue()).replace("Old", "New"));
      await press(page, "Save");
      expect(await notice(page)).toMatch(new RegExp(`^Saved “.*${name}”\\.$`));
    };
    await edit("One");
    await edit("Two");
    await page.locator(".notice [aria-disabled=false]").waitFor();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await settled(page);
    expect([await notice(page), await text("One"), await text("Two")]).toEqual(["Undone.", "New.", "Old."]);
    await edit("Two");
    await page.keyboard.press("Control+z");
    await settled(page);
    expect([await text("One"), await text("Two")]).toEqual(["New.", "Old."]);
    await edit("Two");
    await show(page, "tasks");
    expect(await page.locator(".notice").count()).toBe(0);
  });

  test("a refusal is a sentence with its limit, in the person's language, and leaves Sign out free on a phone", async () => {
    const store = await emptyStore();
    await store.memory.remember({ text: "I prefer tables over prose.", speaker: "user", chat: "talk" });
    await store.memory.sleep();
    const page = await visit(address(store, "library"), { viewport: { width: 360, height: 640 } });
    await press(card(page, "Notes"), "Edit");
    await page.getByLabel("In your own words").fill("x".repeat(2_001));
    await press(page, "Save");
    expect(await notice(page)).toBe("In your own words: may have at most 2000 characters. Change that, and try again.");
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    const [shown, account] = [
      await page.locator(".notice").boundingBox(),
      await page.locator(".account").boundingBox(),
    ];
    expect(shown.y + shown.height).toBeLessThanOrEqual(account.y);
    await page.getByLabel("Language", { exact: true }).selectOption("zh-Hant");
    await press(page, "儲存");
    expect(await notice(page)).toMatch(/^用你自己的話：[^a-z]*2000[^a-z]*$/);
    await show(page, "settings");
    expect(await page.locator(".notice").count()).toBe(0);
    await page.locator('[id="sleep.idle_minutes"]').fill("soon");
    await page.keyboard.press("Enter");
    await settled(page);
    expect(await page.locator(".refusal").textContent()).toMatch(/^sleep\.idle_minutes：[^a-z]+$/);
  });

  test("settings: a draft outlasts a field's change, and each Undo leaves what others did", async () => {
    const store = await emptyStore();
    const stored = () => readFileSync(join(store.server.home, "config.yaml"), "utf8");
    const page = await visit(address(store, "settings"));
    await card(page, "config.yaml").getByRole("textbox").fill("sleep:\n  quiet_hours: 7\n");
    await page.getByLabel("Sleep by itself").uncheck();
    await press(card(page, "config.yaml"), "Save");
    expect(stored()).toBe("sleep:\n  quiet_hours: 7\n  enabled: false\n");
    await store.memory.config({ key: "sleep.daily_tokens", value: 9 });
    await press(page, "Undo");
    expect(stored()).toMatch(/\nsleep:\n {2}enabled: false\n {2}daily_tokens: 9\n$/);

    await page.getByLabel("Idle minutes").fill("20");
    await page.keyboard.press("Enter");
    await settled(page);
    await store.memory.config({ key: "sleep.idle_minutes", value: 30 });
    await press(page, "Undo");
    expect(await notice(page)).toMatch(/^Nothing was undone/);
    expect(stored()).toContain("idle_minutes: 30");
  });

  test("a vault that is attached twice has nothing to undo, and a second of its name takes another", async () => {
    const store = await emptyStore();
    const root = folder({ "a/Notes/one.md": "one", "b/Notes/two.md": "two" });
    const page = await visit(address(store, "settings"));
    const attach = async (path, name = "") => {
      await page.getByLabel("Another vault's folder").fill(join(root, path));
      await page.getByLabel("Its name").fill(name);
      await press(page, "Attach");
      return page.locator(".notice").textContent();
    };
    expect(await attach("a/Notes")).toMatch(/^Attached Notes.*Undo/);
    expect(await attach("a/Notes")).toBe("Notes was attached already.✕");
    expect(await attach("b/Notes")).toMatch(/^(?!Attached)(?!.*--name)/);
    expect(await attach("b/Notes", "Work")).toMatch(/^Attached Work/);
    const own = page.getByLabel("Folder of haima's own vault");
    await own.fill(join(root, "a/Notes"));
    await own.press("Enter");
    await page.locator(".refusal").waitFor();
    expect(readdirSync(join(root, "a/Notes"))).toEqual(["one.md"]);
    expect((await store.memory.vaults()).vaults.map(({ name }) => name).slice(1)).toEqual(["Notes", "Work"]);
  });
});
