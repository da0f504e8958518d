import { describe, expect, test } from "vitest";
import { ENGINES } from "../support/legs.ts";
import { address, eventually, press, settled, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore, sampleStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("memories in the panel", () => {
  const visit = useBrowser();
  const listed = (page) => page.locator(".memory .verbatim").allTextContents();

  test("search follows typing, waits for an input method, and ranks as the API does", async () => {
    const store = await sampleStore();
    const page = await visit(address(store));
    await settled(page);
    const queries = [];
    page.on("request", (request) => request.url().endsWith("/v1/search") && queries.push(request.postDataJSON().query));
    await page.keyboard.press("/");
    await page.locator("[type=search]:focus").waitFor();
    const input = await page.context().newCDPSession(page);
    await input.send("Input.imeSetComposition", { text: "ㄅㄨˋㄕㄨˇ", selectionStart: 6, selectionEnd: 6 });
    await settled(page);
    await input.send("Input.insertText", { text: "部署" });
    const { results } = await store.memory.search({ query: "部署", limit: 20, budget: 4_000 });
    await eventually(async () => (await listed(page)).sort()).toEqual(results.map(({ text }) => text).sort());
    expect((await listed(page))[0]).toBe(results[0].text);
    expect(queries).toEqual(["部署"]);
    expect(new Set(await page.locator("mark").allTextContents())).toEqual(new Set(["部署"]));
    await page.locator(".why summary").first().click();
    await page.getByText("matching words").first().waitFor();

    await page.getByLabel("Project").selectOption("search");
    await eventually(() => listed(page)).toEqual(["回滚部署只需把流量切回旧环境，大约需要三十秒。"]);
    await page.reload();
    await eventually(() => page.getByRole("searchbox").inputValue()).toBe("部署");
  });

  test("a message shows in its conversation, and opens and closes by keyboard", async () => {
    const page = await visit(address(await sampleStore(), "search"));
    const link = page.getByRole("link", { name: /shard the ledger by account/ });
    await link.press("Enter");
    await eventually(() => page.locator(".said .verbatim").count()).toBe(6);
    expect(await page.locator(".said .verbatim").nth(2).textContent()).toBe(
      "We decided to shard the ledger by account.",
    );
    expect(await page.locator(".details").textContent()).toContain("Stored byclaude-code");
    await page.keyboard.press("Escape");
    await eventually(() => page.url()).toMatch(/#\/search$/);
    expect(await link.evaluate((element) => element === document.activeElement)).toBe(true);
  });

  test.each(ENGINES)("a memory is corrected, pinned, forgotten, restored and purged on $name", async (leg) => {
    const store = await emptyStore({}, leg);
    const old = await store.memory.remember({ text: "The port is 80.", project: "api", time: "2024-03-01T09:30:00Z" });
    const page = await visit(address(store, `search?id=${old.id}`));
    const drawer = page.getByRole("dialog");
    await press(drawer, "Correct");
    await drawer.getByRole("textbox").fill("The port is 8085.");
    await press(drawer, "Save");
    await drawer.getByRole("link", { name: old.id }).waitFor();
    const { id } = (await store.memory.search({ query: "port" })).results[0];
    const stored = async () => (await store.memory.get({ id })).memory;
    expect(await stored()).toMatchObject({ project: "api", supersedes: [old.id], time: "2024-03-01T09:30:00Z" });

    await press(drawer, "Pin");
    await eventually(async () => (await stored()).pinned).toBe(true);
    await drawer.getByRole("button", { name: "Unpin" }).waitFor();
    await press(drawer, "Forget");
    await drawer.getByRole("button", { name: "Restore" }).waitFor();
    await press(drawer, "Undo");
    await press(drawer, "Forget");
    await eventually(async () => (await stored()).state).toBe("forgotten");
    await press(drawer, "Restore");
    await eventually(() => drawer.locator(".changelog li").first().textContent()).toContain("restore");
    expect((await stored()).state).toBe("active");

    page.once("dialog", (question) => question.dismiss());
    await press(drawer, "Purge");
    expect((await stored()).state).toBe("active");
    page.once("dialog", (question) => question.accept());
    await press(drawer, "Purge");
    await page.getByText("Purged.").waitFor();
    await expect(stored()).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  test("one batch of an agent is undone, and then all of them", async () => {
    const store = await sampleStore();
    const page = await visit(address(store, "activity?agent=opencode"));
    const left = async () => (await store.memory.browse({ view: "recent", agent: "opencode" })).items.length;
    await press(page.getByRole("listitem").filter({ hasText: "Safari" }), "Undo");
    await eventually(left).toBe(1);
    page.once("dialog", (question) => question.accept());
    await press(page, "Undo all of these");
    await eventually(left).toBe(0);
  });

  test("long lists are paged, and a crowded entity is drawn in part", async () => {
    const store = await emptyStore();
    for (let n = 1; n <= 35; n++) {
      await store.memory.remember({ text: `note ${n}` });
      await store.memory.recordFact({ subject: `service ${n}`, predicate: "calls", object: "hub" });
    }
    const page = await visit(address(store, "search"));
    await eventually(() => listed(page)).toHaveLength(20);
    await press(page, "Next");
    await eventually(() => listed(page)).toHaveLength(15);
    await show(page, "facts");
    await eventually(() => page.locator(".node").count()).toBe(17);
    await eventually(() => page.locator(".timeline li").count()).toBe(30);
  });

  test("an undo says what it could not reverse", async () => {
    const store = await emptyStore();
    const { id } = await store.memory.remember({ text: "The port is 80." });
    await store.memory.remember({ text: "It listens on 8085.", supersedes: [id] });
    await store.memory.remember({ text: "Tea is at four." });
    const page = await visit(address(store, "activity"));
    const notice = () => page.locator(".notice span").textContent();
    await press(page.getByRole("listitem").filter({ hasText: "The port is 80." }).last(), "Undo");
    await eventually(notice).toMatch(/^“The port is 80\.”: Nothing was undone\. .*: 1\.$/);
    await press(page.getByRole("listitem").filter({ hasText: "Tea" }), "Undo");
    await eventually(notice).toBe("“Tea is at four.”: Undone.");
  });

  test("dates show in the store's time zone, as its filters read them", async () => {
    const store = await emptyStore({ time_zone: "Asia/Taipei" });
    const { id } = await store.memory.remember({ text: "An early start.", time: "2024-03-01T18:30:00Z" });
    const page = await visit(address(store, "search?since=2024-03-02&until=2024-03-02"), {
      timezoneId: "America/Los_Angeles",
    });
    expect(await page.locator(".memory time").textContent()).toBe("Mar 2, 2024");
    await show(page, `search?id=${id}`);
    expect(await page.locator(".details").textContent()).toMatch(/Mar 2, 2024, 2:30\sAM/);
  });

  test("an empty list of activity says why it is empty", async () => {
    const store = await emptyStore();
    await store.memory.remember({ text: "Tea is at four." });
    const owner = await visit(address(store, "activity?since=2099-01-01"));
    expect(await owner.locator(".empty").textContent()).toBe("Nothing matches.");
    const other = await visit(address({ ...store, token: await store.server.token("other") }, "activity"));
    expect(await other.locator(".empty").textContent()).toBe("None yet.");
    expect(await other.locator(".banner").textContent()).toContain("Only your own writes");
  });

  test("a search says that it is not of the forgotten memories, and leads back to them", async () => {
    const store = await emptyStore();
    await store.memory.forget({ id: [(await store.memory.remember({ text: "Tea is at four." })).id] });
    await store.memory.remember({ text: "Green tea is in the tin." });
    const page = await visit(address(store, "search?show=forgotten"));
    await page.getByRole("searchbox").fill("tea");
    await page.getByText("“Show: forgotten” does not apply to a search.").waitFor();
    await eventually(() => listed(page)).toEqual(["Green tea is in the tin."]);
    await press(page, "Clear the search");
    await eventually(() => listed(page)).toEqual(["Tea is at four."]);
    await eventually(() => page.getByRole("searchbox").inputValue()).toBe("");
  });
});
