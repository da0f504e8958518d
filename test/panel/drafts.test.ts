import { describe, expect, test } from "vitest";
import { address, eventually, press, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("text typed into the panel", () => {
  const visit = useBrowser();

  async function correcting() {
    const store = await emptyStore();
    const { id } = await store.memory.remember({ text: "The port is 80.", source: "ports.md" });
    const page = await visit(address(store, `search?id=${id}`));
    const scope = page.getByRole("dialog");
    await press(scope, "Correct");
    return { page, scope, typed: "The port is 8085.", done: "Corrected to “The port is 8085.”" };
  }

  async function configuring() {
    const page = await visit(address(await emptyStore(), "settings"));
    return {
      page,
      scope: page.getByRole("region", { name: "config.yaml" }),
      typed: "agent: me\n",
      done: "Saved “config.yaml”.",
    };
  }

  test.each([
    ["a correction", correcting],
    ["config.yaml", configuring],
  ])("%s outlasts a Save that cannot reach the server", async (_name, begin) => {
    const { page, scope, typed, done } = await begin();
    await scope.getByRole("textbox").fill(typed);
    await page.context().setOffline(true);
    await press(scope, "Save");
    await page.getByRole("alert").getByText("The server does not answer.").last().waitFor();
    expect(await scope.getByRole("textbox").inputValue()).toBe(typed);
    await page.context().setOffline(false);
    await press(scope, "Save");
    await page.getByRole("status").getByText(done).waitFor();
    await eventually(() => page.getByRole("alert").count()).toBe(0);
  });

  test.each([
    ["a correction", correcting],
    ["config.yaml", configuring],
  ])("%s outlasts Back and a reload, until it is cancelled", async (_name, begin) => {
    const { page, scope, typed } = await begin();
    await scope.getByRole("textbox").fill(typed);
    await page.goBack();
    await page.goForward();
    await page.reload();
    expect(await scope.getByRole("textbox").inputValue()).toBe(typed);
    await press(scope, "Cancel");
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain(typed.trim());
  });

  test("a setting that is half typed outlasts Back", async () => {
    const page = await visit(address(await emptyStore()));
    await show(page, "settings");
    await page.getByLabel("Nightly schedule").fill("0 4");
    await page.goBack();
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    await page.goForward();
    expect(await page.getByLabel("Nightly schedule").inputValue()).toBe("0 4");
  });

  test("config.yaml outlasts a change of language", async () => {
    const { page, scope, typed } = await configuring();
    await scope.getByRole("textbox").fill(typed);
    await page.getByLabel("Language", { exact: true }).selectOption("zh-Hans");
    await scope.getByRole("button", { name: "保存" }).waitFor();
    expect(await scope.getByRole("textbox").inputValue()).toBe(typed);
  });
});
