import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const VIEWS = [
  "overview",
  "search",
  "recap",
  "activity",
  "facts",
  "pages",
  "tasks",
  "skills",
  "library",
  "sleep",
  "settings",
];

export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error("No Chromium is on PATH.");
  return found;
}

/** Waits until the page has no request, write or typed search under way. */
export function settled(page) {
  return page.locator("html:not([data-working])").waitFor({ state: "attached" });
}

export async function show(page, view) {
  await settled(page);
  await page.evaluate(async (hash) => {
    const arrived = new Promise((resolve) => addEventListener("hashchange", resolve));
    if (new URL(hash, location.href).href === location.href) return;
    location.assign(hash);
    await arrived;
  }, `#/${view}`);
  await settled(page);
}
