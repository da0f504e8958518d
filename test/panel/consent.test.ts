import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { send } from "../interfaces/http/requests.ts";
import { card, press, settled, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

describe.runIf(WANTS_BROWSER)("connecting an application in the panel", () => {
  const visit = useBrowser();

  test("it gets a name of its own, only what was chosen and one token, which Settings revokes", async () => {
    const { server, memory, token } = await emptyStore();
    await memory.remember({ text: "Hidden.", project: "walled" });
    await memory.isolateProject({ project: "walled" });
    await memory.recordFact({ subject: "a", predicate: "is", object: "b", project: "facts-only" });
    const redirect_uris = [`${server.url}/health`];
    const { client_id } = (await send(server, "/oauth/register", { body: { client_name: "User", redirect_uris } }))
      .body;
    const code_challenge = createHash("sha256").update("v".repeat(50)).digest("base64url");
    const request = String(
      new URLSearchParams({ client_id, response_type: "code", code_challenge, code_challenge_method: "S256" }),
    );
    const granted = async () => (await memory.tokens()).tokens.filter(({ application }) => application);

    const page = await visit(`${server.url}/#/?token=${token}`);
    await page.route("**/oauth/consent", (route) => route.abort(), { times: 1 });
    await show(page, `consent?${new URLSearchParams({ request })}`);
    await page.getByRole("alert").waitFor();
    expect(await page.getByRole("button", { name: "Allow" }).count()).toBe(0);
    await page.reload();
    await settled(page);
    expect(await page.getByLabel("The agent's name").inputValue()).toBe("user-2");
    expect(await page.locator(".nested").allInnerTexts()).toEqual(["facts-only", "walled\nisolated"]);
    await press(page, "Allow");
    expect(await granted()).toEqual([]);
    await page.getByLabel("facts-only").check();
    await page.getByRole("button", { name: "Allow" }).evaluate((button) => [button.click(), button.click()]);
    await page.waitForURL(({ pathname }) => pathname === "/health");
    expect(await granted()).toMatchObject([{ agent: "user-2", projects: ["facts-only"], state: "active" }]);

    await page.goto(`${server.url}/#/settings`);
    page.once("dialog", (question) => question.accept());
    await press(card(page, "Connected applications"), "Revoke");
    expect(await granted()).toMatchObject([{ state: "revoked" }]);
  });
});
