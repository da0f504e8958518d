import { describe, expect, test } from "vitest";
import { post } from "../interfaces/http/requests.ts";
import { folder } from "../support/folders.ts";
import { startTestServer } from "../support/http.ts";
import { ENGINES } from "../support/legs.ts";
import { haimaJson, serve } from "../support/processes.ts";
import { address, card, eventually, notice, press, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("signing in to the panel", () => {
  const visit = useBrowser();
  const attach = async (page, path) => {
    await show(page, "settings");
    await page.getByLabel("Another vault's folder").fill(path);
    await press(page, "Attach");
  };

  describe.each(ENGINES)("on $name", (leg) => {
    test("on a fresh install the person attaches a vault, and signing out in one of two tabs revokes all", async () => {
      const { environment } = await leg.create();
      await serve(environment);
      const link = async () => (await haimaJson(environment, ["panel", "--no-open"])).url;
      const first = await visit(await link());
      await first.getByRole("heading", { name: "Overview" }).waitFor();
      const second = await first.context().newPage();
      await second.goto(await link());
      await second.getByRole("heading", { name: "Overview" }).waitFor();
      await attach(second, folder({ "a.md": "one", "b.md": "two" }));
      await card(second, "Vaults").getByText("Pages: 2").waitFor();
      await press(first, "Sign out");
      for (const page of [first, second]) await page.getByRole("heading", { name: "Sign in" }).waitFor();
      const { tokens } = await haimaJson(environment, ["token", "list"]);
      expect(tokens.map(({ state }) => state)).toEqual(Array(4).fill("revoked"));
    });
  });

  test("a remote owner stays within the roots, even with a link of its own making", async () => {
    const server = await startTestServer({ roots: [] });
    const link = await server.token("user", { access: "owner", label: "panel link" });
    const page = await visit(`${server.url}/#/?link=${link}`);
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    const path = folder({ "a.md": "one" });
    await attach(page, path);
    await eventually(() => notice(page)).toMatch(/outside the folders.*haima vault attach/);
    expect(await page.getByLabel("Another vault's folder").inputValue()).toBe(path);
  });

  test("a pasted token stays valid after signing out", async () => {
    const store = await emptyStore();
    const page = await visit(address(store));
    await press(page, "Sign out");
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    expect((await post(store.server, store.token, "whoami")).status).toBe(200);
  });
});
