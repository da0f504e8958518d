import { describe, expect, test } from "vitest";
import { ENGINES } from "../support/legs.ts";
import { address, card, follow, press, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

const DAY = 86_400_000;

describe.runIf(WANTS_BROWSER)("the end of a sign-in", () => {
  const visit = useBrowser();
  const signIn = async (page, token) => {
    await page.getByLabel("Token").fill(token);
    await press(page, "Sign in");
  };

  test("signing out with a pasted token ends the link's sign-in too, and a used link says so", async () => {
    const { server, memory } = await emptyStore();
    const link = await server.token("user", { access: "owner", label: "panel link" });
    const page = await visit(`${server.url}/#/?link=${link}`);
    await show(page, `overview?token=${await server.token("reader", { access: "read" })}`);
    expect(await page.locator(".account").textContent()).toContain("reader · read-only");
    await press(page, "Sign out");
    await page.reload();
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    expect((await memory.tokens()).tokens.find(({ label }) => label === "panel session").state).toBe("revoked");
    await show(page, `?link=${link}`);
    expect(await page.locator(".banner").textContent()).toBe("That link has been used, or has expired.");
  });

  test.each(ENGINES)("a revoked or expired token says so, and leaves no draft, on $name", async (leg) => {
    let ahead = 0;
    const store = await emptyStore({ now: () => Date.now() + ahead }, leg);
    const { server, memory } = store;
    const { id } = await memory.remember({ text: "The port is 80." });
    const page = await visit(address({ server, token: await server.token("ana") }, `search?id=${id}`));
    await press(page, "Correct");
    await page.getByRole("dialog").getByRole("textbox").fill("Words that only Ana typed");
    await memory.revokeToken({ id: "ana" });
    await press(page, "Save");
    expect(await page.locator(".banner").textContent()).toBe("This token is revoked.");

    const passing = await server.token("bo", { days: 1 });
    await signIn(page, passing);
    await page.getByRole("button", { name: "Correct" }).waitFor();
    expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(sessionStorage))).not.toContain(
      "Ana typed",
    );
    ahead = DAY + 1;
    await follow(page.getByText("This token is expired."));
    await signIn(page, passing);
    expect(await page.getByRole("alert").textContent()).toMatch(/^This token is expired\. Check it, or ask an owner/);

    await signIn(page, store.token);
    await show(page, "settings");
    await card(page, "Tokens").getByText("Revoked or expired: 2").click();
    expect(await card(page, "Tokens").locator("details li .badge").allTextContents()).toEqual(["revoked", "expired"]);
  });
});
