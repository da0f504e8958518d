import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { address, card, eventually, press, settled, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("finding things in the panel", () => {
  const visit = useBrowser();
  const isInView = (locator) =>
    locator.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    });

  test("a hit in a long document or conversation opens at the hit, and Back returns to where the list was", async () => {
    const store = await emptyStore();
    const paragraphs = Array.from({ length: 900 }, (_, n) => `Paragraph ${n} speaks of the weather at some length.`);
    await store.memory.remember({ text: paragraphs.toSpliced(800, 0, "The walrus keeps the key.").join("\n\n") });
    for (let n = 0; n < 30; n++)
      await store.memory.remember({ text: n === 20 ? "The otter has left." : `Turn ${n}.`, chat: "talk" });
    const page = await visit(address(store, "search?q=walrus"));
    await page.locator(".memory > a").first().click();
    await eventually(() => page.locator(".chosen mark").textContent()).toContain("The walrus keeps the key.");
    expect(await isInView(page.locator(".chosen mark"))).toBe(true);
    await press(page, "Earlier text");
    await eventually(() => page.locator(".chosen").textContent()).toContain("Paragraph 760 ");
    await show(page, "search?q=otter");
    await page.locator(".memory > a", { hasText: "otter" }).click();
    await press(page.getByRole("dialog"), "Show more");
    await eventually(() => page.locator("a.said").count()).toBe(12);
    expect(await page.locator(".chosen").textContent()).toContain("The otter has left.");

    await show(page, "search");
    await page.evaluate(() => scrollTo(0, 600));
    await page.getByRole("link", { name: "Tasks" }).click();
    await page.getByText("No tasks yet.").waitFor();
    await page.goBack();
    await eventually(() => page.evaluate(() => scrollY)).toBe(600);
  });

  test("Back returns to where the list was, though the view that is left has just scrolled", async () => {
    const store = await emptyStore();
    for (let n = 0; n < 20; n++) await store.memory.remember({ text: `Turn ${n}.`, chat: "talk" });
    const page = await visit(address(store, "search"));
    await settled(page);
    // As in a busy browser, timers fall due after the address has changed and before the page is told of it.
    await page.addInitScript(() =>
      addEventListener("hashchange", (event) => {
        if (!event.isTrusted) return;
        event.stopImmediatePropagation();
        setTimeout(() => dispatchEvent(new HashChangeEvent("hashchange", event)), 600);
      }),
    );
    await page.reload();
    await page.getByText("Turn 19.").waitFor();
    await page.evaluate(() => scrollTo(0, 600));
    await page.getByRole("link", { name: "Tasks" }).click();
    await page.getByText("No tasks yet.").waitFor();
    await page.evaluate(() => {
      dispatchEvent(new Event("scroll"));
      history.back();
    });
    await eventually(() => page.evaluate(() => scrollY)).toBe(600);
  });

  test("an entity is found by part of its name, its owner is drawn among many, and the date is in the address", async () => {
    const store = await emptyStore();
    const subject = "支付閘道 gateway";
    await store.memory.recordFact({ subject, predicate: "owner", object: "zoe", from: "2024-06-01" });
    for (let n = 0; n < 34; n++) await store.memory.recordFact({ subject, predicate: `has ${n}`, object: `part ${n}` });
    const page = await visit(address(store, "facts"));
    const drawn = (hop) => () => page.locator(`.hop-${hop}`).evaluateAll((all) => all.map((node) => node.ariaLabel));
    await page.getByRole("searchbox").fill("nobody");
    await page.getByText("Nothing is known by that name.").waitFor();
    expect(await drawn(0)()).toEqual([]);
    await page.getByRole("searchbox").fill("闸道");
    await eventually(drawn(0)).toEqual([subject]);
    expect(await drawn(1)()).toContain("zoe");
    await page.getByLabel("As of").fill("2024-02-15");
    await page.reload();
    await eventually(drawn(1)).toHaveLength(16);
    expect(await page.getByLabel("As of").inputValue()).toBe("2024-02-15");
    for (const count of [32, 34]) {
      await press(card(page, "Graph"), "Show more");
      await eventually(drawn(1)).toHaveLength(count);
    }
    expect(await drawn(1)()).not.toContain("zoe");
  });

  test("a fact shows its project, a conflict, low confidence and its source's address", async () => {
    const store = await emptyStore();
    const owner = (object, more) => store.memory.recordFact({ subject: "api", predicate: "owner", object, ...more });
    await owner("ana", { project: "north", source: "https://example.com/owners" });
    await owner("bo", { project: "north", confidence: 0.4 });
    await owner("cy", { project: "south" });
    const page = await visit(address(store, "facts?entity=api"));
    await eventually(() => page.locator(".timeline .meta").allTextContents()).toEqual([
      expect.stringMatching(/^currentconflictnorth/),
      expect.stringMatching(/^currentconflictunsure: 40%north/),
      expect.stringMatching(/^currentsouth/),
    ]);
    await page.locator('a[href="https://example.com/owners"]').waitFor();
  });

  test("pages are found by the start of a title and told apart, and their links land where they point", async () => {
    const store = await emptyStore();
    const filler = "A line.\n\n".repeat(60);
    const path = folder({
      "api/README.md": "The walrus signs every request. [[Handbook]]",
      "web/README.md": "Our logo is a walrus in blue. [[Handbook]]",
      "Handbook.md": `![[diagram.png]] [[spec.pdf]] [[gone.pdf]] [[#^item]] [[#Why not yet]]\n\n${filler}- one\n- two ^item\n\n${filler}## Why not: yet?\n`,
      "files/diagram.png": "",
      "spec.pdf": "",
    });
    await store.memory.attachVault({ path, name: "Notes", writable: ["."] });
    await store.memory.writePage({ page: "Notes:Handbook", text: "An afterthought." });
    const page = await visit(address(store, "pages?q=walrus"));
    const index = async () => (await page.locator(".index a").allTextContents()).sort();
    await eventually(index).toEqual(["READMENotes:api", "READMENotes:web"]);
    await page.getByRole("searchbox").fill("handb");
    await eventually(index).toContain("HandbookNotes:");
    await page.getByRole("heading", { name: "Handbook" }).waitFor();
    await settled(page);
    const all = (selector) => page.locator(selector).allTextContents();
    expect(await all(".backlinks a")).toEqual(["Notes:api/README", "Notes:web/README"]);
    expect([await all(".attachment"), await all(".missing")]).toEqual([["diagram.png", "spec.pdf"], ["gone.pdf"]]);
    expect(await page.locator(".prose").textContent()).toMatch(/Added by user, .*An afterthought/);
    expect(await page.locator(".prose").textContent()).not.toContain("<!--");
    for (const [link, text] of [
      ["#^item", "two ^item"],
      ["#Why not yet", "Why not: yet?"],
    ]) {
      await page.getByRole("link", { name: link }).click();
      await eventually(() => all(".landed")).toEqual([text]);
      expect(await isInView(page.locator(".landed"))).toBe(true);
    }
  });
});
