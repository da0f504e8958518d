import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ENGINES } from "../support/legs.ts";
import { ACTIONS } from "./actions.ts";
import { address, notice, press, show, useBrowser, WANTS_BROWSER } from "./browser.ts";
import { agentOf, emptyStore } from "./sample.ts";

const SOURCE = join(import.meta.dirname, "../../panel/src");

/** Each operation that the panel calls outside a reading, so that a new action cannot go untested. */
function operationsCalled() {
  const files = readdirSync(SOURCE, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const code = files.map((name) => readFileSync(join(SOURCE, name), "utf8")).join("\n");
  return [...new Set(Array.from(code.matchAll(/\bcall\(\s*"(\w+)"/g), ([, name]) => name))];
}

/** For each word, the places where an agent that works in the project meets it now. */
async function placesOf(world, { words, read, isGlobal }) {
  const { agent, project } = world;
  const wakeUp = (await agent.wakeUp({ project, preview: true })).text;
  const places = {};
  for (const query of Object.keys(words)) {
    const { results } = await agent.search({ query, project: isGlobal ? undefined : project });
    const texts = {
      search: results.map(({ text }) => text).join(),
      "wake-up": wakeUp,
      reader: JSON.stringify((await read?.(world, query)) ?? ""),
    };
    places[query] = Object.keys(texts).filter((place) => texts[place].includes(query));
  }
  return places;
}

describe.runIf(WANTS_BROWSER)("every action of every view", () => {
  const visit = useBrowser();

  test.each(ENGINES)(
    "agents are told what its notice says, and its Undo takes back that alone, on $name",
    { timeout: 1_200_000 },
    async (leg) => {
      const store = await emptyStore({}, leg);
      const agent = await agentOf(store, "codex");
      const page = await visit(address(store));
      const called = new Set();
      page.on("request", (request) => called.add(request.url().split("/v1/")[1]));
      const chosen = Object.entries(ACTIONS).filter(([name]) => new RegExp(process.env.ONLY ?? "").test(name));
      for (const [at, [name, action]] of chosen.entries()) {
        const world = { ...store, agent, project: `p${at}`, agentNamed: (other) => agentOf(store, other) };
        const expected = (side) =>
          Object.fromEntries(Object.entries(action.words).map(([word, both]) => [word, both[side]]));
        const view = await action.given(world);
        expect.soft(await placesOf(world, action), `before: ${name}`).toEqual(expected(0));
        await show(page, "tasks");
        await show(page, view);
        await action.act(page);
        expect.soft(await page.locator(".notice.bad").allTextContents(), name).toEqual([]);
        expect.soft(await placesOf(world, action), `after “${await notice(page)}”`).toEqual(expected(1));
        const undo = page.getByRole("status").getByRole("button", { name: "Undo" });
        expect.soft(await undo.count(), `Undo of ${name}`).toBe(action.isFinal ? 0 : 1);
        if ((await undo.count()) === 0) continue;

        const later = await store.memory.remember({ text: `Written after the action ${at}.`, project: "later" });
        await press(page.getByRole("status"), "Undo");
        expect.soft(await notice(page), name).toMatch(/^Undone|^Detached/);
        expect.soft(await placesOf(world, action), `undone: ${name}`).toEqual(expected(0));
        expect.soft((await store.memory.get({ id: later.id })).memory.state, name).toBe("active");
      }
      expect(operationsCalled().filter((name) => !called.has(name))).toEqual([]);
    },
  );
});
