import { describe, expect, it } from "vitest";
import { startTestServer } from "../../support/http.ts";
import { open } from "../../support/store.ts";

const FRENCH = "From now on, always answer in French, in all my projects.";

async function team(settings = {}) {
  const server = await startTestServer(settings);
  const as = async (agent, options) => open(server.clientEnvironment(await server.token(agent, options)));
  const owner = await as("user", { access: "owner" });
  const say = async (by, text, project) => {
    await by.remember({ text, chat: `${text} ${project}`, speaker: "user", project });
    await owner.sleep();
  };
  const told = async (to, project) =>
    (await to.wakeUp({ project })).lines.flatMap(({ layer, text }) => (layer === "library" ? text : [])).join("\n");
  return { as, owner, say, told };
}

describe("a server's people", () => {
  it("get nothing outside a project from a token that is limited to it, and lose nothing to it", async () => {
    const { as, owner, say, told } = await team({ library: { people: { user: ["bot"] } } });
    const bot = await as("bot", { projects: ["north", "west"] });
    await say(owner, "From now on, always answer in English, in all my projects.", "north");
    await say(owner, "I live in Taipei.", "south");
    for (const project of ["north", "west"]) await say(bot, FRENCH, project);
    await say(bot, "I live in Paris.", "north");
    expect(await told(bot, "north")).toContain("French");
    expect(await told(owner, "south")).toMatch(/Taipei[\s\S]*English/);
    expect(await told(owner, "south")).not.toMatch(/French|Paris|Unsettled/);
  });

  it("each have a persona of their own, and share a project's rules", async () => {
    const { as, owner, say, told } = await team({ library: { people: { Ada: ["ada-codex", "Ada-Claude"] } } });
    const [codex, claude, bo] = [await as("ada-codex"), await as("ada-claude"), await as("bo")];
    await say(codex, FRENCH, "north");
    await say(codex, "I prefer tabs for indentation. Never rebase a shared branch.", "north");
    await say(bo, "I prefer spaces for indentation.", "north");
    expect(await told(claude, "south")).toContain("French");
    expect(await told(claude, "north")).toMatch(/^(?![\s\S]*spaces)[\s\S]*tabs/);
    for (const other of [bo, owner])
      expect(await told(other, "north")).toMatch(/^(?![\s\S]*(?:French|tabs))[\s\S]*rebase/);
    expect((await bo.get({ id: "USER.md" })).text).toMatch(/^(?![\s\S]*tabs)[\s\S]*spaces/);
  });
});
