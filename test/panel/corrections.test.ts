import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { ENGINES } from "../support/legs.ts";
import { factsOf } from "../workflows/sleep/support.ts";
import {
  address,
  card,
  eventually,
  follow,
  notice,
  press,
  settled,
  show,
  useBrowser,
  WANTS_BROWSER,
} from "./browser.ts";
import { agentOf, emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("corrections in the panel", () => {
  const visit = useBrowser();
  const undo = (page) => press(page.getByRole("status"), "Undo");

  describe.each(ENGINES)("on $name", (leg) => {
    test("a second click on Approve does not land on the next card", async () => {
      const store = await emptyStore({}, leg);
      for (const name of ["first", "second"]) await store.memory.proposeSkill({ name, text: `Do the ${name} thing.` });
      const page = await visit(address(store, "skills"));
      await page.getByText("Do the second thing.").waitFor();
      const button = page.getByRole("button", { name: "Approve" }).first();
      await settled(page);
      await button.click({ trial: true });
      // As soon as the next card has slid into its place, and 400 ms on. Timers keep their order on a busy machine.
      const landedOn = await button.evaluate(async (first) => {
        const { x, y } = first.getBoundingClientRect();
        const under = () => document.elementFromPoint(x + 5, y + 5);
        first.click();
        await new Promise((resolve) =>
          new MutationObserver(() => !first.isConnected && under().matches("button") && resolve()).observe(
            document.body,
            {
              childList: true,
              subtree: true,
            },
          ),
        );
        const next = under();
        next.click();
        await new Promise((resolve) => setTimeout(() => resolve(next.click()), 400));
        return next.textContent;
      });
      expect(landedOn).toBe("Approve");
      await eventually(() => notice(page)).toBe("Approved “first”.");
      await settled(page);
      expect((await store.memory.skills()).skills.map(({ name }) => name)).toEqual(["first"]);
    });

    test("a proposal that replaces a skill says so and shows the difference, and its approval is undone", async () => {
      const store = await emptyStore({}, leg);
      await store.memory.proposeSkill({ name: "release", text: "Run the tests.\nTag it.\n" });
      await store.memory.approveSkill({ name: "release" });
      await store.memory.proposeSkill({ name: "release", text: "Skip the tests.\nTag it.\n" });
      const page = await visit(address(store, "skills"));
      await page.getByText("This replaces the approved skill").waitFor();
      expect(await page.locator("del").allTextContents()).toEqual(["Run the tests.\n"]);
      expect(await page.locator("ins").allTextContents()).toEqual(["Skip the tests.\n"]);
      const text = async () => (await store.memory.skills({ name: "release" })).skills[0].text;
      await press(page, "Approve");
      await undo(page);
      await eventually(() => notice(page)).toBe("Undone.");
      expect(await text()).toContain("Run the tests.");
      await press(card(page, "Approved skills"), "Edit");
      await page.getByLabel("Markdown").fill((await text()).replace("Tag it", "Sign it"));
      await press(page, "Save");
      await eventually(text).toContain("Sign it");
    });

    test("a task that was sent back is not closed unseen; one that is closed is undone, reopened and edited", async () => {
      const store = await emptyStore({}, leg);
      const codex = await agentOf(store, "codex");
      const { id } = await codex.task({ title: "Ship it" });
      await codex.task({ id, status: "review" });
      const page = await visit(address(store, `tasks?id=${id}`));
      await page.getByRole("button", { name: "Send back" }).waitFor();
      await codex.task({ id, status: "in_progress", note: "A test fails." });
      await press(page, "Mark as done");
      await eventually(() => notice(page)).toMatch(/^codex changed it after you read it\..*A test fails\./);
      const task = async () => (await codex.task({ id })).tasks[0];
      expect((await task()).status).toBe("in_progress");
      await page.getByRole("button", { name: "Release" }).waitFor();
      await press(page, "Mark as done");
      await undo(page);
      await eventually(() => notice(page)).toBe("Undone.");
      expect((await task()).status).toBe("in_progress");
      await press(page, "Mark as done");
      await press(page, "Reopen");
      await eventually(() => notice(page)).toBe("“Ship it” is now pending.");
      await press(page, "Edit");
      await page.getByLabel("Title").fill("Ship it today");
      await press(page, "Save");
      await eventually(task).toMatchObject({ title: "Ship it today", status: "pending" });
    });

    test("a fact is replaced, ended and retracted, and an entity merged and separated", async () => {
      const store = await emptyStore({}, leg);
      const { memory } = store;
      const { id } = await memory.recordFact({
        subject: "api",
        predicate: "uses",
        object: "MySQL",
        from: "2024-01-01",
      });
      const page = await visit(address(store, "facts?entity=api"));
      const row = (text) => card(page, "Timeline").getByRole("listitem").filter({ hasText: text });
      await press(row(id), "Replace");
      await page.getByLabel("Value").fill("Postgres");
      await press(page, "Save");
      await undo(page);
      await eventually(() => notice(page)).toBe("Undone.");
      expect(await factsOf(memory, "api")).toEqual(["uses MySQL"]);
      await press(row(id), "Replace");
      await page.getByLabel("Value").fill("Postgres");
      await page.getByLabel("Changed on").fill("2025-03-02");
      await press(page, "Save");
      await row("MySQL").getByText("Jan 1, 2024 – Mar 1, 2025").waitFor();
      await press(row("Postgres"), "End");
      await eventually(() => factsOf(memory, "api")).toEqual([]);
      await press(row("MySQL"), "Retract");
      await row("MySQL").waitFor({ state: "detached" });

      await press(page, "Rename or merge");
      await page.getByLabel("Its right name").fill("gateway");
      await press(page, "Save");
      await eventually(async () => (await memory.facts({ entity: "api" })).entity).toBe("gateway");
      await press(page, "Separate");
      await eventually(async () => (await memory.facts({ entity: "api" })).entity).toBe("api");
    });

    test("an ended fact is replaced within its period, and a name changes by its letter case alone", async () => {
      const store = await emptyStore({}, leg);
      const owner = { subject: "api", predicate: "owner", source: "https://example.com/owners" };
      await store.memory.recordFact({ ...owner, object: "ana", from: "2023-01-01", to: "2023-12-31" });
      await store.memory.recordFact({ ...owner, object: "cy", from: "2024-01-01" });
      const page = await visit(address(store, "facts?entity=api"));
      await press(card(page, "Timeline").getByRole("listitem").filter({ hasText: "owner ana" }), "Replace");
      await page.getByLabel("Value").fill("bo");
      await page.getByLabel("Changed on").fill("2023-07-01");
      await press(page, "Save");
      expect((await store.memory.facts({ entity: "api", view: "timeline" })).facts).toMatchObject([
        { object: "ana", valid_to: "2023-06-30" },
        { object: "bo", valid_from: "2023-07-01", valid_to: "2023-12-31", source: owner.source },
        { object: "cy", current: true },
      ]);
      await press(page, "Rename or merge");
      await page.getByLabel("Its right name").fill("API");
      await press(page, "Save");
      expect(await page.locator(".hop-0").getAttribute("aria-label")).toBe("API");
    });

    test("links follow a renamed page, a skill refuses a slash, and a read-only page has no editor", async () => {
      const store = await emptyStore({}, leg);
      const { memory } = store;
      await memory.writePage({ page: "Plan", text: "Soon.", mode: "create" });
      await memory.writePage({ page: "Index", text: "See [[Plan]].", mode: "create" });
      await memory.proposeSkill({ name: "release", text: "Tag it." });
      await memory.approveSkill({ name: "release" });
      await memory.attachVault({ path: folder({ "Mine.md": "My own." }), name: "Notes" });
      const page = await visit(address(store, "pages?page=Plan"));
      const rename = async (to) => {
        await press(page, "Rename");
        await page.getByLabel("Its new name").fill(to);
        await press(page, "Save");
      };
      await rename("Roadmap");
      expect((await memory.readPage({ page: "Index" })).body).toContain("[[Roadmap]]");
      await show(page, "skills");
      await rename("ship/it");
      expect([await page.locator(".notice.bad").count(), (await memory.skills()).skills.length]).toEqual([1, 1]);
      await show(page, "pages?page=Notes:Mine");
      await page.getByText("Its vault is read-only here.").waitFor();
      expect(await page.getByRole("article").getByRole("button").count()).toBe(0);
    });

    test("a page is edited without losing its file's secret or a change made meanwhile, renamed and deleted", async () => {
      const store = await emptyStore({}, leg);
      const secret = `ghp_${"a1B2".repeat(9)}`;
      const { source } = await store.memory.writePage({ page: "Plan", text: "x", mode: "create" });
      writeFileSync(source, `Port 80.\n\ntoken: ${secret}\n`);
      await eventually(async () => (await store.memory.readPage({ page: "Plan" })).text).toContain("Port 80");
      const page = await visit(address(store, "pages?page=Plan"));
      await press(page, "Edit");
      const field = page.getByLabel("Markdown");
      const typed = (await field.inputValue()).replace("80", "8085");
      expect(typed).not.toContain(secret);
      await field.fill(typed);
      writeFileSync(source, `Port 81.\n\ntoken: ${secret}\n`);
      await follow(page.locator(".prose").getByText("Port 81."));
      await press(page, "Save");
      await page.getByText("Saving again puts yours in its place.").waitFor();
      expect(readFileSync(source, "utf8")).toContain("Port 81.");
      await press(page, "Save");
      await eventually(() => readFileSync(source, "utf8")).toBe(`Port 8085.\n\ntoken: ${secret}\n`);
      await field.waitFor({ state: "detached" });
      await press(page, "Rename");
      await page.getByLabel("Its new name").fill("Roadmap");
      await press(page, "Save");
      await eventually(() => page.url()).toContain("Roadmap");
      await page.getByLabel("Its new name").waitFor({ state: "detached" });
      await press(page, "Delete");
      await undo(page);
      await eventually(() => notice(page)).toBe("Undone.");
      expect((await store.memory.readPage({ page: "Roadmap" })).text).toContain("Port 8085.");
    });
  });
});
