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

/** Waits until a view is there and has read all that it shows. */
export async function settled(page) {
  await page.locator("main h1").waitFor();
  await page.evaluate(async () => {
    for (let calm = 0; calm < 4; ) {
      await new Promise(requestAnimationFrame);
      calm = document.querySelector('[aria-busy="true"]') ? 0 : calm + 1;
    }
  });
}

export async function show(page, view) {
  await page.evaluate((hash) => location.assign(hash), `#/${view}`);
  await page.locator(`nav [aria-current][href="#/${view.split("?")[0]}"]`).waitFor({ state: "attached" });
  await settled(page);
}
