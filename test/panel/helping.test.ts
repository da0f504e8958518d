import { describe, expect, test } from "vitest";
import { folder, git, jsonLines, repository } from "../support/folders.ts";
import { haimaJson, serve } from "../support/processes.ts";
import { freshEnvironment, open } from "../support/store.ts";
import { address, axeFindings, card, notice, press, settled, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { agentOf, conflicting, emptyStore, repeatedFailure, SNAG } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("what the panel shows of haima's help", () => {
  const visit = useBrowser();

  test("a conversation reads as it happened, and a line is marked by keyboard", async () => {
    const store = await emptyStore();
    const { told } = await repeatedFailure(await agentOf(store, "claude-code"), "pottery");
    const page = await visit(address(store));
    await settled(page);
    const helping = card(page, "Is it helping?");
    expect(await page.locator("main section").first().getAttribute("aria-label")).toBe("Is it helping?");
    expect(await helping.getByRole("img").evaluateAll((charts) => charts.map((chart) => chart.ariaLabel))).toEqual([
      "Earlier work 0, Lessons 1",
      "New 1, Repeated 1",
    ]);
    expect(await helping.textContent()).toContain("Lessons that then worked: 1 of 1.");
    await helping.getByRole("link", { name: /Handed over when a command failed/ }).press("Enter");
    await page.locator(".told").waitFor();
    const thread = (await page.locator(".thread > li").allInnerTexts()).map((part) => part.replace(/\s+/g, " "));
    expect(thread).toEqual([
      expect.stringMatching(/^User .* Fire the kiln$/),
      `Steps: 2 Failed: 1 ${SNAG.command}`,
      expect.stringContaining(told.items[0].text),
      `Steps: 2 ${SNAG.remedy}`,
      expect.stringMatching(/^Assistant .* It is lit\.$/),
    ]);
    await page.locator(".steps summary").first().press("Enter");
    expect(await page.locator(".steps .bad.output").innerText()).toContain("Cannot find module 'frit'");

    await page.locator(".told").getByRole("link", { name: "Source" }).press("Enter");
    await page.getByRole("dialog").getByRole("button", { name: "Drop" }).waitFor();
    await page.keyboard.press("Escape");
    await page.locator(".told button[aria-disabled=false]", { hasText: "Not helpful" }).press("Enter");
    await settled(page);
    expect(await notice(page)).toMatch(/will not be handed over again/);
    expect(await page.locator(".told .badge").allTextContents()).toEqual(["lesson", "then worked", "not helpful"]);
  });

  test("a conversation with no title goes by its first words, and a long message folds", async () => {
    const store = await emptyStore();
    const plan = Array.from({ length: 30 }, (_, n) => `Stage ${n + 1}`).join("\n");
    const talk = jsonLines({ role: "user", content: "Plan the firing" }, { role: "assistant", content: plan });
    await store.memory.ingest({ paths: [folder({ "talk.jsonl": talk })] });
    const page = await visit(address(store, `recap?chat=${(await store.memory.recap()).conversations[0].id}`));
    await page.getByRole("heading", { name: "Plan the firing" }).waitFor();
    expect(await page.locator(".assistant .verbatim").textContent()).toMatch(/Stage 10 …$/);
    await page.getByRole("button", { name: "Show more" }).press("Enter");
    await page.getByText("Stage 30").waitFor();
  });

  test("one list holds all that waits, and a conflict that a sync in the background met has both texts", async () => {
    const store = await emptyStore();
    await conflicting(store, "The kiln fires at dawn.", "The kiln fires at dusk.");
    await haimaJson(store.server.environment, ["sync"]);
    await store.memory.proposeSkill({ name: "release", text: "Tag it." });
    await store.memory.remember({ text: "handlers should return typed errors", speaker: "user", chat: "team" });
    await store.memory.sleep();
    const page = await visit(address(store));
    await press(card(page, "Sync"), "Sync now");
    expect(await notice(page)).toMatch(/Open conflicts: 1$/);
    await card(page, "Sync").getByText("This replica").waitFor();
    await press(card(page, "Sync"), "Compare the texts");
    const list = page.locator("ul:focus");
    expect(await list.locator(".awaiting > .badge").allTextContents()).toEqual([
      "sync conflict",
      "awaiting approval",
      "proposed skill",
    ]);
    expect((await list.locator("mark").allTextContents()).sort()).toEqual(["dawn", "dusk"]);
    expect(await axeFindings(page)).toEqual([]);

    await list.locator(".said a").first().click();
    await press(page.getByRole("dialog"), "Correct");
    await page.getByRole("dialog").getByRole("textbox").fill("The kiln fires at midnight.");
    await press(page, "Save");
    expect((await store.memory.search({ query: "kiln" })).results.map(({ text }) => text)).toEqual([
      "The kiln fires at midnight.",
    ]);
    await show(page, "overview");
    expect(await page.getByText("sync conflict").count()).toBe(0);
  });

  test("a line that the code has overtaken waits in that list, until it is put right there", async () => {
    const [environment, directory] = [freshEnvironment(), repository({ "seed.sh": "seed\n" })];
    git(directory, "add", "-A");
    git(directory, "commit", "-m", "Add");
    git(directory, "mv", "seed.sh", "fill.sh");
    git(directory, "commit", "-m", "Rename");
    const memory = await open(environment, { directory });
    await memory.remember({ text: "Always run seed.sh before a demo.", speaker: "user", chat: "demo" });
    await memory.sleep();
    await serve(environment);
    const page = await visit((await haimaJson(environment, ["panel", "--no-open"])).url);
    const waiting = card(page, "Waiting for you");
    await waiting.getByText("seed.sh has been renamed to fill.sh.").waitFor();
    await press(waiting, "Edit");
    await waiting.getByRole("textbox").fill("Always run fill.sh before a demo.");
    await press(waiting, "Save");
    expect(await waiting.textContent()).toContain("Nothing awaits you.");
    const { lines } = await memory.wakeUp();
    expect(lines.filter(({ layer }) => layer === "library")).toMatchObject([
      { text: expect.stringContaining("fill.sh") },
    ]);

    await show(page, "search?q=seed.sh&kind=message");
    expect(await page.locator(".memory .badge").allTextContents()).toContain("no longer current");
  });
});
