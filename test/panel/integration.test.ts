import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../support/folders.ts";
import { startTestServer } from "../support/http.ts";
import { machine } from "../support/machine.ts";
import { mockModel } from "../support/mock-model.ts";
import { MODELS, SMALL_MODEL } from "../support/models.ts";
import { haimaJson } from "../support/processes.ts";
import { freshEnvironment, open } from "../support/store.ts";
import { address, card, eventually, follow, notice, press, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { emptyStore } from "./sample.ts";

const CLAUDE = process.env.HAIMA_TEST_CLAUDE;

describe.runIf(WANTS_BROWSER)("the panel with the rest of haima", () => {
  const visit = useBrowser();

  test("search finds by meaning with a local model", async () => {
    const store = await emptyStore({ models: MODELS });
    for (const text of ["I am allergic to peanuts", "The train leaves at nine"]) await store.memory.remember({ text });
    await store.memory.enableEmbeddings({ model: SMALL_MODEL });
    const page = await visit(address(store, "search?q=food I must avoid"));
    await eventually(() => page.locator(".memory .verbatim").first().textContent()).toBe("I am allergic to peanuts");
  });

  test.runIf(CLAUDE)("what the real Claude Code captured shows in Overview and Recaps", async () => {
    const model = await mockModel();
    onTestFinished(model.close);
    const user = machine();
    await user.json("setup", "claude-code", "--yes");
    const server = await startTestServer({}, user.env);
    const page = await visit(address({ server, token: await server.token("user", { access: "owner" }) }));
    await card(page, "Hosts and plugins").getByText("not used yet").waitFor();
    const env = {
      ...user.env,
      ...model.env,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    const host = spawn(CLAUDE, ["-p", "Move the otter service to port 7431"], {
      env,
      cwd: user.path("work"),
      stdio: "ignore",
    });
    onTestFinished(() => void host.kill());
    await once(host, "close");
    await follow(card(page, "Hosts and plugins").filter({ hasText: /claude-codeOK.*Last capture (?!never)/ }));
    await show(page, "recap");
    await page.getByRole("link", { name: /Move the otter service/ }).click();
    await eventually(() => page.locator(".chosen").textContent()).toContain("port 7431");
  });

  test("a weak search is called one, and Overview lists what was asked and not found", async () => {
    const store = await emptyStore();
    await store.memory.remember({ text: "The ledger is in PostgreSQL." });
    const query = "ledger zeppelin hangar quota renewal";
    await store.memory.search({ query });
    const page = await visit(address(store));
    await card(page, "Asked and not found").getByRole("link", { name: query }).click();
    await eventually(() => page.locator(".banner.warn").textContent()).toMatch(/^Nothing stored is likely.*zeppelin/);
    await page.getByRole("searchbox").fill("ledger");
    await page.locator(".banner.warn").waitFor({ state: "detached" });
    // The person's own looking is no measure of whether haima helps the agents.
    expect((await store.memory.status()).usage.searches).toBe(1);
  });

  test("a held entry is reviewed beside its source", async () => {
    const store = await emptyStore();
    await store.memory.remember({ text: "handlers should return typed errors", speaker: "user", chat: "team" });
    await store.memory.sleep();
    const page = await visit(address(store, "library"));
    await card(page, "To review").locator(".said").getByText("typed errors").waitFor();
    await press(card(page, "To review"), "Keep");
    await card(page, "To review").waitFor({ state: "detached" });
    await eventually(() => page.locator(".wake-up").textContent()).toContain("typed errors");
  });

  test("Overview lists the replicas, and syncs on request", async () => {
    const [store, shared, other] = [await emptyStore(), folder(), freshEnvironment()];
    await haimaJson(store.server.environment, ["sync", shared, "--plain"]);
    await (await open(other)).remember({ text: "Written on the laptop." });
    await haimaJson(other, ["sync", shared, "--plain"]);
    const page = await visit(address(store));
    await press(card(page, "Sync"), "Sync now");
    await eventually(() => notice(page)).toMatch(/Received: [1-9]/);
    await card(page, "Sync").getByText("Last heard from").waitFor();
  });
});
