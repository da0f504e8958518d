import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { haimaJson } from "../support/processes.ts";
import { freshEnvironment } from "../support/store.ts";
import { address, eventually, press, settled, show, useBrowser, VIEWS, WANTS_BROWSER } from "./browser.ts";
import { emptyStore, sampleStore } from "./sample.ts";

/** Another origin, which notes what it is asked for. */
async function otherSite(body = () => "") {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(200, { "Content-Type": "text/html" }).end(body());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

describe.runIf(WANTS_BROWSER)("the panel's guards", () => {
  const visit = useBrowser();

  test("stored tags, images and script links stay text in every view", async () => {
    const [store, other] = [await emptyStore(), await otherSite()];
    const tags = `<script>window.ran=1</script><img src="${other.url}/a.png" onerror="window.ran=1">`;
    const text = `marker ${tags}\n\n![photo](${other.url}/b.png) [press](javascript:window.ran=1) &lt;b&gt;`;
    const { memory } = store;
    const { id } = await memory.remember({ text, pinned: true, speaker: tags, chat: tags });
    await memory.writePage({ page: "Marked", text, mode: "create" });
    await memory.recordFact({ subject: tags, predicate: "is", object: "marker" });
    await memory.task({ title: tags, description: text });
    await memory.proposeSkill({ name: "marked", text });
    const page = await visit(address(store));
    for (const view of [
      "search?q=marker",
      "activity",
      `search?id=${id}`,
      "facts",
      "tasks",
      "skills",
      "library",
      "pages?page=Marked",
    ]) {
      await show(page, view);
      await eventually(() => page.locator("body").textContent()).toContain("<script>window.ran=1</script>");
      expect(await page.locator("body script, main img, dialog img, main b, [href^=javascript]").count()).toBe(0);
    }
    await page.getByText("Image: photo").waitFor();
    expect([await page.evaluate(() => window.ran), other.asked]).toEqual([undefined, []]);
  });

  test("the policy would stop them even if they became elements", async () => {
    const [store, other] = [await emptyStore(), await otherSite()];
    const page = await visit(address(store));
    await settled(page);
    const stopped = [];
    await page.exposeFunction("stopped", (directive) => stopped.push(directive));
    await page.evaluate((url) => {
      document.addEventListener("securitypolicyviolation", (event) => window.stopped(event.effectiveDirective));
      document.body.insertAdjacentHTML("beforeend", `<img src="${url}/a.png" onerror="window.ran=1">`);
      document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran=1" }));
      fetch(url).catch(() => undefined);
    }, other.url);
    await eventually(() => stopped.toSorted()).toEqual([
      "connect-src",
      "img-src",
      "script-src-attr",
      "script-src-elem",
    ]);
    expect([await page.evaluate(() => window.ran), other.asked]).toEqual([undefined, []]);
  });

  test("another site can neither call the server with a token nor frame the panel", async () => {
    const { server, token } = await emptyStore();
    const page = await visit((await otherSite(() => `<iframe src="${server.url}"></iframe>`)).url);
    const outcome = await page.evaluate(
      ([url, secret]) =>
        fetch(`${url}/v1/status`, { method: "POST", headers: { Authorization: `Bearer ${secret}` } }).then(
          () => "answered",
          () => "refused",
        ),
      [server.url, token],
    );
    expect(outcome).toBe("refused");
    expect(server.logged).toContainEqual(expect.objectContaining({ path: "/v1/status", status: 403 }));
    expect(server.logged.map(({ path }) => path).filter((path) => path?.startsWith("/assets"))).toEqual([]);
  });

  test("a listed site may embed it, and sets its theme", async () => {
    let source = "";
    const host = await otherSite(() => `<iframe src="${source}"></iframe>`);
    const store = await emptyStore({ server: { origins: [host.url] } });
    source = address(store).replace("/#", "/?theme=dark#");
    const page = await visit(host.url);
    const ink = () =>
      page
        .frameLocator("iframe")
        .locator("h1")
        .evaluate((element) => getComputedStyle(element).color);
    await eventually(ink).toBe("rgb(229, 236, 236)");
    await page.evaluate(() => frames[0].postMessage({ theme: "light" }, "*"));
    await eventually(ink).toBe("rgb(27, 39, 41)");
  });

  test("a token is asked for; a reader's is offered no write, and a writer's no purge or settings", async () => {
    const { server, memory } = await sampleStore();
    const { id } = await memory.remember({ text: "a note" });
    const page = await visit(server.url);
    const signIn = async (token) => {
      await page.getByLabel("Token").fill(token);
      await press(page, "Sign in");
    };
    await signIn("錯的");
    await page.getByRole("alert").getByText("not known here").waitFor();
    await signIn(await server.token("reader", { access: "read" }));
    for (const view of [...VIEWS, `search?id=${id}`]) {
      await show(page, view);
      expect(
        await page.getByRole("button", { name: /Undo|Approve|Forget|Purge|Save|Sleep now|Run checks/ }).count(),
      ).toBe(0);
      expect(await page.getByRole("alert").count()).toBe(0);
    }
    await page.keyboard.press("Escape");
    await press(page, "Sign out");
    await signIn(await server.token("writer"));
    await show(page, `settings?id=${id}`);
    await page.getByRole("button", { name: "Forget" }).waitFor();
    expect(await page.getByRole("button", { name: "Purge" }).count()).toBe(0);
    expect(await page.locator("main").textContent()).toContain("Only an owner");
  });

  test("the link from `haima panel` signs in once, and signing out ends the session", async () => {
    const store = await emptyStore();
    const env = freshEnvironment({ HAIMA_URL: store.server.url, HAIMA_TOKEN: store.token });
    const { url } = await haimaJson(env, ["panel", "--no-open"]);
    expect(url).not.toContain(store.token);
    const page = await visit(url);
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    expect(page.url()).not.toContain("haima_");
    await (await visit(url)).getByRole("heading", { name: "Sign in" }).waitFor();
    await press(page, "Sign out");
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    const made = (await store.memory.tokens()).tokens.filter(({ label }) => label);
    expect(made.map(({ state }) => state)).toEqual(["revoked", "revoked"]);
  });
});
