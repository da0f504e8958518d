import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findChromium, settled } from "./driving.ts";

export { settled, show, VIEWS } from "./driving.ts";

export const WANTS_BROWSER = process.env.HAIMA_TEST_BROWSER === "1";

const PATIENCE_MS = Number(process.env.HAIMA_TEST_PATIENCE_MS ?? 60_000);

/** One browser for a suite. The result opens a page, whose test fails if its script throws or it asks another site. */
export function useBrowser() {
  let browser = null;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium() });
  });
  afterAll(() => browser?.close());
  return async (url, options = {}) => {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      locale: "en-GB",
      timezoneId: "UTC",
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    // A hidden tab does not follow the store, so nothing moves by the panel's own timers until a test calls `follow`.
    await context.addInitScript(() => Object.defineProperty(document, "hidden", { get: () => !window.isWatched }));
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export function address({ server, token }, view = "overview") {
  return `${server.url}/#/${view}${view.includes("?") ? "&" : "?"}token=${token}`;
}

/** Presses a button of the page at rest, once it takes presses, and waits for all that follows from that. */
export async function press(scope, name) {
  const button = scope.getByRole("button", { name, exact: true }).first();
  await settled(button.page());
  await button.click();
  await settled(button.page());
}

export function card(page, name) {
  return page.getByRole("region", { name, exact: true });
}

export function notice(page) {
  return page.locator(".notice > span").textContent();
}

/** Lets the panel follow the store until `target` shows, and leaves it at rest again. */
export async function follow(target) {
  const watch = (isWatched) => target.page().evaluate((value) => Object.assign(window, value).isWatched, { isWatched });
  await watch(true);
  await target.waitFor();
  await watch(false);
  await settled(target.page());
}

export function eventually(read) {
  return expect.poll(read, { timeout: PATIENCE_MS });
}

export async function axeFindings(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}
