import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { post } from "../interfaces/http/requests.ts";
import { LOGS } from "../outside/hosts/command-samples.ts";
import { folder, jsonLines } from "../support/folders.ts";
import { address, card, eventually, press, settled, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore, sampleStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("the panel's views", () => {
  const visit = useBrowser();

  test("the overview shows growth, projects, hosts and doctor's findings", async () => {
    const store = await sampleStore();
    const page = await visit(address(store));
    const { memories } = await store.memory.status();
    await card(page, "Growth")
      .getByRole("img", { name: `Added ${memories}` })
      .waitFor();
    await eventually(() => card(page, "Hosts and plugins").textContent()).toMatch(
      /codexOKLast capture \d+ minutes ago.*dshfailing.*The log is locked/,
    );
    expect(await page.locator("main").innerText()).not.toMatch(/\dT\d\d:/);
    await press(page, "Run checks");
    await card(page, "Doctor").getByText("A memory was written and found.").waitFor();
    await card(page, "Projects").getByRole("link", { name: "storefront" }).click();
    await eventually(() => page.locator(".memory").count()).toBe(2);
  });

  test("the graph follows its date and moves to a neighbour; the timeline keeps what ended", async () => {
    const page = await visit(address(await sampleStore(), "facts"));
    const near = () => page.locator(".hop-1 text").allTextContents();
    await eventually(near).toContain("PostgreSQL");
    expect(await near()).not.toContain("MySQL");
    await card(page, "Timeline").getByText("Jan 10, 2024 – Mar 1, 2025").waitFor();
    await page.getByLabel("As of").fill("2024-02-15");
    await eventually(async () => (await near()).sort()).toEqual(["MySQL", "TypeScript", "平台組"]);
    await card(page, "Graph").getByRole("link", { name: "平台組" }).click();
    await eventually(near).toEqual(["api"]);
  });

  test("pages are rendered, with wikilinks, backlinks and a tide's truth", async () => {
    const page = await visit(address(await sampleStore(), "pages?page=部署手冊"));
    const article = page.getByRole("article");
    await article.getByRole("cell", { name: "首爾" }).waitFor();
    expect(await article.locator(".missing").textContent()).toBe("容量規劃");
    await article.getByRole("link", { name: "Runbook › Rollback" }).click();
    await eventually(() => page.locator(".landed:focus").textContent()).toBe("Rollback");
    await article
      .locator(".backlinks")
      .getByRole("link", { name: /Ledger/ })
      .click();
    await eventually(() => article.locator(".truth").textContent()).toContain("in PostgreSQL");
    expect(await article.locator(".timeline").textContent()).toContain("in MySQL");
    await page.getByRole("searchbox").fill("platform");
    await eventually(() => page.locator(".index a .clip").allTextContents()).toEqual(["Runbook"]);
  });

  test("tasks stand by state, and a skill is approved", async () => {
    const store = await sampleStore();
    const page = await visit(address(store, "tasks"));
    await card(page, "in progress").getByText("Shard the ledger").waitFor();
    await card(page, "review").getByText("更新部署手册").click();
    await press(page, "Mark as done");
    await card(page, "done").getByText("更新部署手册").waitFor();
    await show(page, "skills");
    await press(card(page, "Awaiting approval"), "Approve");
    await card(page, "Approved skills").getByRole("link", { name: "release" }).waitFor();
    expect((await store.memory.skills()).skills).toHaveLength(1);
  });

  test("a sleep fills the library, whose pointers and wake-up lines lead on, and is undone", async () => {
    const store = await sampleStore();
    const page = await visit(address(store, "sleep"));
    await press(page, "Sleep now");
    await card(page, "Conversations").getByText("Scaling the ledger").waitFor();
    await card(page, "Entries at the gate")
      .getByRole("img", { name: /^accepted [1-9]/ })
      .waitFor();
    await card(page, "Runs").locator("summary").click();
    await card(page, "Runs").getByRole("link", { name: "I prefer tables over prose." }).waitFor();

    await show(page, "library");
    await eventually(() => page.locator(".wake-up").textContent()).toBe(
      (await post(store.server, store.token, "wake_up")).body.text,
    );
    expect(
      await page
        .locator(".figure")
        .filter({ hasText: /^USER\.md/ })
        .textContent(),
    ).toMatch(/[1-9]\d* of 2,000/);
    await card(page, "User persona").getByRole("link", { name: /§/ }).first().click();
    await eventually(() => page.locator(".landed").textContent()).toContain("I prefer tables over prose.");
    await page
      .locator(".wake-up")
      .getByRole("link", { name: /Never deploy/ })
      .click();
    await eventually(() => page.locator(".said.chosen").textContent()).toBe("Never deploy on a Friday afternoon.");

    await show(page, "sleep");
    await press(card(page, "Runs"), "Undo");
    await card(page, "Runs").getByText("undone").waitFor();
    expect((await store.memory.library()).entries).toEqual([]);
  });

  test("settings are validated, backed up and applied, and keys stay hidden", async () => {
    const store = await emptyStore();
    const path = join(store.server.home, "config.yaml");
    const file = () => readFileSync(path, "utf8");
    writeFileSync(path, "# mine\nllm:\n  api_key: plain-example-key\n");
    const page = await visit(address(store, "settings"));
    await page.getByLabel("Sleep by itself").uncheck();
    await eventually(async () => (await store.memory.sleepStatus()).enabled).toBe(false);
    await page.getByLabel("Agent persona").uncheck();
    await eventually(() => store.server.runtime.config.library.tiers).toEqual(["principles", "user", "memory"]);
    const minutes = page.getByLabel("Idle minutes");
    await minutes.fill("-1");
    await minutes.press("Enter");
    await page.getByRole("status").getByText("sleep.idle_minutes").waitFor();
    await page.locator(".refusal").waitFor();
    expect([await minutes.inputValue(), store.server.runtime.config.sleep.idle_minutes]).toEqual(["-1", 10]);

    const yaml = card(page, "config.yaml").getByRole("textbox");
    await eventually(() => yaml.inputValue()).toContain("principles");
    const [shown, before] = [await yaml.inputValue(), file()];
    expect(shown + (await page.content())).not.toContain("plain-example-key");
    await yaml.fill(`${shown}mine: [`);
    await press(page, "Save");
    await page.getByRole("status").getByText("Not valid YAML").waitFor();
    expect(file()).toBe(before);
    await yaml.fill(`${shown}mine: { max_mb: 9 }\n`);
    await press(page, "Save");
    await eventually(file).toBe(`${before}mine: { max_mb: 9 }\n`);
    expect(readFileSync(`${path}.bak`, "utf8")).toBe(before);

    await page.getByLabel("Another vault's folder").fill(folder({ "a.md": "one", "b.md": "two" }));
    await press(page, "Attach");
    await card(page, "Vaults").getByText("Pages: 2").waitFor();
  });

  test("Markdown written without spaces keeps its ranges, emphasis, addresses and footnotes", async () => {
    const store = await emptyStore();
    const text = [
      "約 3~5 天，或 7~9 天，~~作廢~~。",
      "走**「藍綠切換」**流程，**粗體**and *斜體，**內層**在此*。",
      "**注意：**見 https://example.com/手冊?a=1，然後繼續。[^1]",
      "**참고(선택)**는 2 * 3 * 4",
      "[^1]: 來源說明",
    ].join("\n\n");
    await store.memory.writePage({ page: "p", text, mode: "create" });
    const prose = (await visit(address(store, "pages?page=p"))).locator(".prose");
    const all = (selector) => prose.locator(selector).allTextContents();
    await eventually(() => all("p")).toEqual([
      "約 3~5 天，或 7~9 天，作廢。",
      "走「藍綠切換」流程，粗體and 斜體，內層在此。",
      "注意：見 https://example.com/手冊?a=1，然後繼續。[^1]",
      "참고(선택)는 2 * 3 * 4",
      "[^1]: 來源說明",
    ]);
    expect(await all("del")).toEqual(["作廢"]);
    expect(await all("strong")).toEqual(["「藍綠切換」", "粗體", "內層", "注意：", "참고(선택)"]);
    expect(await all("a, .missing")).toEqual(["https://example.com/手冊?a=1"]);
  });

  test("callouts, highlights and comments show as Obsidian shows them", async () => {
    const store = await emptyStore();
    const text = [
      "> [!warning] Mind the **step**\n> It is ==very steep==.",
      "> [!faq]-\n> Folded away.",
      "Seen %%hidden%% and a == b == c. <!-- unseen -->",
      "%%\nA long\n\nremark\n%%",
      "`%%kept%%` and 50% off",
    ].join("\n\n");
    await store.memory.writePage({ page: "p", text, mode: "create" });
    const prose = (await visit(address(store, "pages?page=p"))).locator(".prose");
    expect((await prose.innerText()).split(/\n+/)).toEqual([
      "Mind the step",
      "It is very steep.",
      "Faq",
      "Seen and a == b == c.",
      "%%kept%% and 50% off",
    ]);
    expect(await prose.locator(".callout.warn mark").allTextContents()).toEqual(["very steep"]);
  });

  test("a filter goes back to the first page, long lists fold, and a phone gets the graph as a list", async () => {
    const store = await emptyStore();
    const { memory } = store;
    for (let n = 0; n < 16; n++) await memory.task({ title: `Task ${n}`, project: n === 0 ? "lone" : "busy" });
    await memory.recordFact({ subject: "api", predicate: "uses", object: "Redis" });
    const edits = Array.from({ length: 9 }, (_, n) => ({ edit: `/code/茶行/src/glaze${n}.ts` }));
    await memory.ingest({ paths: [folder({ "s1.jsonl": jsonLines(...LOGS["claude-code"](edits)) })] });
    await memory.sleep();
    const page = await visit(address(store, "tasks"), { viewport: { width: 360, height: 640 } });
    await press(card(page, "pending"), "Next");
    await page.getByLabel("Project").selectOption("lone");
    await settled(page);
    expect(await card(page, "pending").locator("strong").allTextContents()).toEqual(["Task 0"]);
    await show(page, "facts");
    expect(await page.locator(".graph").innerText()).toBe("api\nuses → Redis");
    await show(page, "recap");
    expect(await page.locator(".recap").innerText()).toMatch(/Files: 9$/);
    await show(page, "recap?file=glaze3");
    expect(await page.locator(".recap").count()).toBe(1);
    await show(page, "sleep");
    expect(await card(page, "Conversations").getByRole("link").allTextContents()).toEqual(["Fire the kiln"]);
  });

  test("a wikilink opens its page at the top, or at its heading", async () => {
    const store = await emptyStore();
    const filler = "A line.\n\n".repeat(100);
    await store.memory.writePage({ page: "First", text: `${filler}## End\n\n[[Second]]`, mode: "create" });
    await store.memory.writePage({ page: "Second", text: `[[First#End]]\n\n${filler}`, mode: "create" });
    const page = await visit(address(store, "pages?page=First"));
    await page.locator(".prose").getByRole("link", { name: "Second" }).click();
    await page.getByRole("heading", { name: "Second" }).waitFor();
    expect(await page.evaluate(() => scrollY)).toBe(0);
    await page.getByRole("link", { name: "First › End" }).click();
    await page.locator(".landed").waitFor();
    expect(await page.evaluate(() => scrollY)).toBeGreaterThan(1_000);
  });

  test("sleep explains itself to a token that is limited to a project", async () => {
    const { server } = await emptyStore();
    const page = await visit(address({ server, token: await server.token("a", { projects: ["api"] }) }, "sleep"));
    expect(await page.locator(".empty").textContent()).toContain("limited to some projects");
    expect(await page.getByRole("alert").count()).toBe(0);
  });
});
