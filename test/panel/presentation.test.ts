import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { address, axeFindings, press, settled, show, useBrowser, VIEWS, WANTS_BROWSER } from "./browser.ts";
import { emptyStore, repeatedFailure, sampleStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("the panel's presentation", () => {
  const visit = useBrowser();

  test.each([
    { colorScheme: "light", locale: "en-GB", width: 1280, title: "Overview" },
    { colorScheme: "dark", locale: "zh-TW", width: 360, title: "總覽" },
    { colorScheme: "light", locale: "zh-CN", width: 360, title: "总览" },
  ])(
    "axe finds nothing, and nothing overflows: $colorScheme, $locale, $width px",
    async ({ width, title, ...options }) => {
      const store = await sampleStore();
      const { conversation, told } = await repeatedFailure(store.agents["claude-code"], "pottery");
      await store.memory.sleep();
      const { id } = (await store.memory.search({ query: "tables", kind: "message" })).results[0];
      const [task] = (await store.memory.task()).tasks;
      const page = await visit(store.server.url, { ...options, viewport: { width, height: 800 } });
      await settled(page);
      const found = { "sign-in": await axeFindings(page) };
      await page.goto(address(store));
      await page.getByRole("heading", { name: title }).waitFor();
      for (const view of [
        ...VIEWS,
        "search?q=部署",
        "pages?page=部署手冊",
        `search?id=${id}`,
        `tasks?id=${task.id}`,
        `recap?chat=${conversation}`,
        `library?id=${told.items[0].id}`,
      ]) {
        await show(page, view);
        await page.locator(".steps details").evaluateAll((all) => all.map((steps) => steps.toggleAttribute("open")));
        found[view] = await axeFindings(page);
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth)) found[view].push("overflows");
      }
      expect(Object.entries(found).filter(([, findings]) => findings.length > 0)).toEqual([]);
    },
  );

  test("each view of an empty store names a command to run next", async () => {
    const page = await visit(address(await emptyStore()));
    for (const view of VIEWS.filter((name) => name !== "settings")) {
      await show(page, view);
      expect(await page.locator(".empty code").first().textContent()).toMatch(/^haima /);
    }
  });

  test("a chosen language and theme outlast a reload", async () => {
    const page = await visit(address(await emptyStore(), "settings"));
    await page.getByLabel("Theme").selectOption("dark");
    await page.getByLabel("Language", { exact: true }).selectOption("zh-Hans");
    await page.reload();
    await page.getByRole("heading", { name: "设置" }).waitFor();
    const seen = await page.evaluate(() => [
      document.documentElement.lang,
      getComputedStyle(document.body).backgroundColor,
    ]);
    expect(seen).toEqual(["zh-Hans", "rgb(15, 23, 25)"]);
  });

  test("the first load is under 200 kB gzipped, and a server that goes away is reported", async () => {
    const store = await sampleStore();
    const page = await visit("about:blank");
    const bodies = [];
    page.on("response", (response) => bodies.push(response.body()));
    await page.goto(address(store));
    await settled(page);
    const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body).length);
    expect(sizes.length).toBeGreaterThan(3);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(200_000);
    await store.server.close();
    await press(page, "Run checks");
    await page.getByRole("alert").getByText("The server does not answer.").first().waitFor();
  });
});
