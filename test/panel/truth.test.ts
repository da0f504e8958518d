import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startTestServer } from "../support/http.ts";
import { ENGINES } from "../support/legs.ts";
import { machine } from "../support/machine.ts";
import { faithful, listener, scriptedModel } from "../workflows/sleep/support.ts";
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
import { emptyStore } from "./sample.ts";

const PREFERENCE = { text: "I prefer tables over prose.", speaker: "user", chat: "talk" };

describe.runIf(WANTS_BROWSER)("what the panel says of the store", () => {
  const visit = useBrowser();

  test("a host that was never run, is paused or has lost its hooks is shown so, with the next step", async () => {
    const user = machine();
    await user.json("setup", "claude-code", "--yes");
    const server = await startTestServer({}, user.env);
    const page = await visit(address({ server, token: await server.token("user", { access: "owner" }) }));
    const hosts = () => card(page, "Hosts and plugins").textContent();
    const health = () => page.locator(".figure", { hasText: "Health" }).textContent();
    await settled(page);
    expect(await hosts()).toMatch(/not used yet.*Start claude-code/);
    expect(await health()).toBe("HealthAwaiting a host");
    await user.json("capture", "pause");
    await follow(card(page, "Hosts and plugins").filter({ hasText: /paused.*haima capture resume/ }));
    expect(await health()).toBe("HealthCapture paused");
    rmSync(user.path(".claude/settings.json"));
    await page.reload();
    await settled(page);
    expect(await hosts()).toMatch(/disconnected.*missing or changed.*haima setup claude-code/);
    expect(await health()).toBe("HealthDegraded");
    expect(await page.locator(".lede + *").textContent()).toMatch(
      /^claude-code .*missing or changed.*haima setup claude-code/,
    );
    expect(await card(page, "Waiting for you").textContent()).toContain("claude-code has stopped capturing.");
  });

  test.each([
    ["refuses", 401, {}, /401/],
    ["is over the daily cap", 200, { daily_tokens: 1 }, /daily cap/],
  ])("Sleep now says why nothing was done when the model %s", async (_name, status, sleep, reason) => {
    const { llm } = await scriptedModel(() => status);
    const store = await emptyStore({ llm, sleep });
    await store.memory.remember(PREFERENCE);
    const page = await visit(address(store, "sleep"));
    await press(page, "Sleep now");
    await eventually(() => notice(page)).toMatch(reason);
    expect(await notice(page)).toMatch(/^Sleep could not do all of its work/);
    if (status === 200) return;
    expect(await card(page, "Runs").locator(".badge").textContent()).toBe("failed");
    expect(await page.getByRole("button", { name: "Undo" }).count()).toBe(0);
  });

  describe.each(ENGINES)("on $name", (leg) => {
    test("a sleep with a working model is a person's, says what it did, and calls the webhook", async () => {
      const [{ llm, calls }, webhook] = [await scriptedModel(faithful), await listener()];
      const store = await emptyStore({ llm, sleep: { notify: { webhook: webhook.url } } }, leg);

      await store.memory.remember(PREFERENCE);
      const page = await visit(address(store, "sleep"));
      await press(page, "Sleep now");
      await eventually(() => notice(page)).toMatch(/^Sleep has finished: .*accepted 1/);
      await card(page, "Runs").getByText("Deep sleep · manual").waitFor();
      expect(calls).not.toEqual([]);
      expect(webhook.requests).toMatchObject([{ body: { state: "done", counts: { accepted: 1 } } }]);
      // An edit to adopt has the run saved before it has read anything.
      writeFileSync(join(store.server.home, "Ocean/Library/USER.md"), "- I work in Taipei.\n", { flag: "a" });
      await store.memory.sleep();
      expect(new Set((await store.memory.sleepStatus()).runs.map(({ trigger }) => trigger))).toEqual(
        new Set(["manual"]),
      );
    });

    test("a view follows a page edited on disk and a new task, and keeps a draft, the focus and the scroll", async () => {
      const store = await emptyStore({}, leg);
      const filler = "A line.\n\n".repeat(100);
      const { source } = await store.memory.writePage({ page: "Plan", text: `${filler}Before.`, mode: "create" });
      const page = await visit(address(store, "pages?page=Plan"));
      await press(page, "Rename");
      await page.keyboard.type("typed");
      await page.evaluate(() => scrollTo(0, 900));
      writeFileSync(source, `${filler}After.`);
      await follow(page.getByText("After."));
      expect(await page.locator(":focus").inputValue()).toContain("typed");
      expect(await page.evaluate(() => scrollY)).toBe(900);
      await show(page, "tasks");
      await store.memory.task({ title: "Arrived later" });
      await follow(card(page, "pending").getByText("Arrived later"));
    });
  });

  test("all the changes of a large run can be reached", async () => {
    const store = await emptyStore();
    for (let n = 0; n < 110; n++)
      await store.memory.remember({
        ...PREFERENCE,
        project: `p${n}`,
        chat: `c${n}`,
        text: `We decided to use Redis for queue${n}.`,
      });
    const { run } = await store.memory.sleep();
    const { changes } = await store.memory.sleepRun({ id: run.id });
    expect(changes).toBeGreaterThan(200);
    const page = await visit(address(store, `sleep?run=${run.id}`));
    const listed = async () => {
      await settled(page);
      return page
        .locator(".changes li")
        .filter({ hasNotText: /^rejected/ })
        .count();
    };
    await eventually(listed).toBe(200);
    await press(card(page, "Runs").locator("details"), "Next");
    await eventually(listed).toBe(Math.min(200, changes - 200));
  });

  test("a task shows its id, its whole history and its line breaks, and the latest closed comes first", async () => {
    const store = await emptyStore();
    const { id } = await store.memory.task({ title: "Long", priority: "low" });
    const older = await store.memory.task({ title: "Older", priority: "urgent" });
    await store.memory.task({ id: older.id, status: "done" });
    for (let n = 1; n <= 22; n++) await store.memory.task({ id, note: `step ${n}\nsecond line`, status: "done" });
    const page = await visit(address(store, "tasks"));
    await eventually(() => card(page, "done").locator("strong").allTextContents()).toEqual(["Long", "Older"]);
    await page.getByText("Long").click();
    const drawer = page.getByRole("dialog");
    await eventually(() => drawer.locator(".timeline li").count()).toBe(23);
    await drawer.getByText(id).waitFor();
    expect(await drawer.locator(".timeline .verbatim").first().innerText()).toBe("step 22\nsecond line");
  });

  test("the filters offer every project and agent that has anything", async () => {
    const store = await emptyStore();
    await store.memory.task({ title: "A task", project: "tasks-only", by: "planner" });
    await store.memory.recordFact({ subject: "a", predicate: "is", object: "b", project: "facts-only" });
    await store.memory.remember({ text: "Hidden.", project: "walled" });
    await store.memory.isolateProject({ project: "walled" });
    const page = await visit(address(store, "search"));
    const options = (label) => () => page.getByLabel(label).locator("option").allTextContents();
    await eventually(options("Project")).toEqual(["All", "facts-only", "tasks-only", "walled"]);
    await eventually(options("Agent")).toEqual(["All", "planner", "user"]);
  });

  test("errors, doctor's checks and the gate's reasons are in Chinese", async () => {
    const { llm } = await scriptedModel((input) => ({
      entries: faithful(input).entries.map((entry) => ({ ...entry, text: "I prefer 77 tables over prose." })),
    }));
    const store = await emptyStore({ llm });
    await store.memory.remember(PREFERENCE);
    const { run } = await store.memory.sleep();
    const page = await visit(address(store, "pages?page=nowhere"), { locale: "zh-TW" });
    await eventually(() => page.getByRole("alert").textContent()).toContain("沒有名為「nowhere」的頁面。");
    await show(page, `sleep?run=${run.id}`);
    await page.getByText("來源中沒有這項內容").waitFor();
    await page.getByLabel("語言", { exact: true }).selectOption("zh-Hans");
    await page.getByText("来源中没有这项内容").waitFor();
    const other = await visit(address(await emptyStore()), { locale: "zh-CN" });
    await press(other, "运行检查");
    await card(other, "诊断").getByText("写入了一笔记忆，也搜索得到。").waitFor();
  });
});
