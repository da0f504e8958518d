import { folder } from "../support/folders.ts";
import { card, press, settled } from "./browser.ts";
import { conflicting, repeatedFailure, SNAG } from "./sample.ts";

const BOTH = ["search", "wake-up"];
const [SEARCH, WAKE_UP, NOWHERE] = [["search"], ["wake-up"], []];

/** Opens an editor, types, and saves. */
async function edit(scope, button, values) {
  const page = scope.page?.() ?? scope;
  await press(scope, button);
  for (const [label, value] of Object.entries(values)) await page.locator(".editor").getByLabel(label).fill(value);
  await press(page.locator(".editor"), "Save");
}

async function confirmed(scope, button) {
  (scope.page?.() ?? scope).once("dialog", (question) => question.accept());
  await press(scope, button);
}

const atFailure = async ({ agent, project }) =>
  (await agent.recall({ command: SNAG.command, error: SNAG.error, project, preview: true })).text;

const row = (page, text) => page.locator("main li").filter({ hasText: text }).last();

async function note({ memory, project }, text, more = {}) {
  return `search?id=${(await memory.remember({ text, project, pinned: true, ...more })).id}`;
}

async function fact({ memory, project }, object, more = {}) {
  await memory.recordFact({ subject: project, predicate: "uses", object, importance: 1, project, ...more });
  return `facts?entity=${project}`;
}

async function said({ memory, project }, ...texts) {
  const time = new Date().toISOString().slice(0, 10);
  for (const text of texts) await memory.remember({ text, speaker: "user", chat: text, project, time });
  await memory.sleep();
  return `library?project=${project}`;
}

async function pageOf({ memory, project }, text, more = { mode: "create" }) {
  const { name } = await memory.writePage({ page: project, text, project, ...more });
  return `pages?page=${encodeURIComponent(name)}`;
}

async function proposal({ agent, project }, text) {
  await agent.proposeSkill({ name: project, text });
  return "skills";
}

/**
 * Every action of every view. `given` fills a project of its own and says where to go. `words` gives, for each word,
 * where an agent meets it before the action and after it. `read` is a further reader, for what neither of the two holds.
 */
export const ACTIONS = {
  "correct a memory": {
    given: (world) => note(world, "The kiln is mauve."),
    act: (page) => edit(page, "Correct", { "The corrected text": "The kiln is ochre." }),
    words: { mauve: [BOTH, NOWHERE], ochre: [NOWHERE, BOTH] },
  },
  "refile a memory": {
    given: (world) => note(world, "The loom is cerise."),
    act: (page) => edit(page, "Refile", { Project: "elsewhere" }),
    words: { cerise: [BOTH, NOWHERE] },
  },
  "pin a memory": {
    given: (world) =>
      note(world, "The gate is russet.", { pinned: false, speaker: "assistant", chat: "old", time: "2020-01-01" }),
    act: (page) => press(page, "Pin"),
    words: { russet: [SEARCH, BOTH] },
  },
  "unpin a memory": {
    given: (world) => note(world, "The door is sepia.", { speaker: "assistant", chat: "old", time: "2020-01-01" }),
    act: (page) => press(page, "Unpin"),
    words: { sepia: [BOTH, SEARCH] },
  },
  "forget a memory": {
    given: (world) => note(world, "The shed is indigo."),
    act: (page) => press(page, "Forget"),
    words: { indigo: [BOTH, NOWHERE] },
  },
  "restore an original whose correction was forgotten": {
    async given(world) {
      const view = await note(world, "The barn is taupe.");
      const { id } = await world.memory.remember({ text: "The barn is coral.", supersedes: [view.split("=")[1]] });
      await world.memory.forget({ id: [id] });
      return view;
    },
    act: (page) => press(page, "Restore"),
    words: { taupe: [NOWHERE, BOTH], coral: [NOWHERE, NOWHERE] },
  },
  "purge a corrected memory": {
    async given(world) {
      const [, id] = (await note(world, "The vault word is saffron.")).split("=");
      return note(world, "The vault word is viridian.", { supersedes: [id] });
    },
    act: (page) => confirmed(page, "Purge"),
    read: async ({ memory }, query) => (await memory.search({ query, history: true })).results,
    words: { saffron: [["reader"], NOWHERE], viridian: [[...BOTH, "reader"], NOWHERE] },
    isFinal: true,
  },
  "undo a batch": {
    given: (world) => note(world, "The well is puce.").then(() => "activity"),
    act: (page) => press(row(page, "puce"), "Undo"),
    words: { puce: [BOTH, NOWHERE] },
  },
  "undo all of an agent that only forgot": {
    async given(world) {
      const [, id] = (await note(world, "The mill is umber.")).split("=");
      await (await world.agentNamed("eraser")).forget({ id: [id] });
      return "activity";
    },
    async act(page) {
      await page.getByLabel("Agent").selectOption("eraser");
      await confirmed(page, "Undo all of these");
    },
    words: { umber: [NOWHERE, BOTH] },
  },
  "add a fact": {
    given: async ({ project }) => `facts?project=${project}`,
    act: (page) => edit(page, "Add a fact", { Subject: "quarry", Predicate: "yields", Value: "Gabbro" }),
    words: { Gabbro: [NOWHERE, WAKE_UP] },
  },
  "correct a fact's dates": {
    given: (world) => fact(world, "Tuff", { from: "2024-01-01", to: "2024-06-30" }),
    act: (page) => edit(page, "Correct the dates", { "Last day": "" }),
    words: { Tuff: [NOWHERE, WAKE_UP] },
  },
  "replace a fact": {
    given: (world) => fact(world, "Basalt"),
    act: (page) => edit(card(page, "Timeline"), "Replace", { Value: "Gneiss" }),
    words: { Basalt: [WAKE_UP, NOWHERE], Gneiss: [NOWHERE, WAKE_UP] },
  },
  "end a fact": {
    given: (world) => fact(world, "Schist", { from: "2024-01-01" }),
    act: (page) => press(page, "End"),
    words: { Schist: [WAKE_UP, NOWHERE] },
  },
  "retract a dated replacement": {
    async given(world) {
      const view = await fact(world, "Pumice", { from: "2024-01-01" });
      const [{ id }] = (await world.memory.facts({ entity: world.project })).facts;
      await world.memory.correctFact({ id, object: "Marble", since: "2025-01-01" });
      return view;
    },
    act: (page) => press(row(page, "Marble"), "Retract"),
    words: { Pumice: [NOWHERE, WAKE_UP], Marble: [WAKE_UP, NOWHERE] },
  },
  "rename an entity": {
    given: (world) => fact(world, "Slate").then(() => "facts?entity=Slate"),
    act: (page) => edit(page, "Rename or merge", { "Its right name": "Shale" }),
    words: { Slate: [WAKE_UP, NOWHERE], Shale: [NOWHERE, WAKE_UP] },
  },
  "separate an entity": {
    async given(world) {
      await fact(world, "Flint");
      await world.memory.recordFact({ action: "merge", subject: "Flint", object: "Chert" });
      return "facts?entity=Chert";
    },
    act: (page) => press(page, "Separate"),
    words: { Chert: [WAKE_UP, NOWHERE], Flint: [NOWHERE, WAKE_UP] },
  },
  "edit a page": {
    given: (world) => pageOf(world, "The heron nests here."),
    async act(page) {
      await press(page, "Edit");
      await page
        .getByLabel("Markdown")
        .fill((await page.getByLabel("Markdown").inputValue()).replace("heron", "egret"));
      await press(page, "Save");
    },
    words: { heron: [SEARCH, NOWHERE], egret: [NOWHERE, SEARCH] },
  },
  "correct a tide's truth": {
    given: (world) => pageOf(world, "The plover is in.", { type: "tide", mode: "truth" }),
    act: (page) => edit(page, "Correct the truth", { "Current truth": "The curlew is in." }),
    words: { curlew: [NOWHERE, BOTH] },
  },
  "rename a page": {
    given: (world) => pageOf(world, "The ibis wades."),
    act: (page) => edit(page, "Rename", { "Its new name": "Avocet" }),
    read: async ({ memory }) => (await memory.browse({ view: "pages" })).items.map(({ name }) => name),
    words: { ibis: [SEARCH, SEARCH], Avocet: [NOWHERE, ["search", "reader"]] },
  },
  "delete a page": {
    given: (world) => pageOf(world, "The bittern booms."),
    act: (page) => press(page, "Delete"),
    words: { bittern: [SEARCH, NOWHERE] },
  },
  "close a task": {
    given: async ({ memory, project }) => `tasks?id=${(await memory.task({ title: "Feed the gecko", project })).id}`,
    act: (page) => press(page, "Mark as done"),
    read: async ({ memory, project }) => (await memory.task({ project, status: "pending", action: "list" })).tasks,
    words: { gecko: [["reader"], NOWHERE] },
  },
  "edit a task": {
    given: async ({ memory, project }) => `tasks?id=${(await memory.task({ title: "Feed the skink", project })).id}`,
    act: (page) => edit(page, "Edit", { Title: "Feed the iguana" }),
    read: async ({ memory, project }) =>
      (await memory.task({ project, action: "list" })).tasks.map(({ title }) => title),
    words: { skink: [["reader"], NOWHERE], iguana: [NOWHERE, ["reader"]] },
  },
  "approve a skill": {
    given: (world) => proposal(world, "Whistle the gavotte first."),
    act: (page) => press(row(page, "gavotte"), "Approve"),
    read: async ({ memory }) => (await memory.skills()).skills,
    words: { gavotte: [NOWHERE, ["search", "reader"]] },
    isGlobal: true,
  },
  "reject a skill": {
    given: (world) => proposal(world, "Hum the mazurka first."),
    act: (page) => press(row(page, "mazurka"), "Reject"),
    read: async ({ memory }) => (await memory.skills({ proposed: true })).skills,
    words: { mazurka: [["reader"], NOWHERE] },
  },
  "keep one side of a conflict": {
    given: (world) => said(world, "We decided to use MySQL for orders.", "We decided to use Postgres for orders."),
    act: (page) => press(card(page, "To review").locator(".stack").filter({ hasText: "MySQL" }), "Keep"),
    words: { MySQL: [BOTH, BOTH], Postgres: [BOTH, SEARCH] },
  },
  "edit an entry": {
    given: (world) => said(world, "We decided to use Kafka for events."),
    act: (page) => edit(row(page, "Kafka"), "Edit", { "In your own words": "We decided to use NATS for events." }),
    words: { Kafka: [BOTH, SEARCH], NATS: [NOWHERE, BOTH] },
  },
  "drop an entry that was edited twice": {
    async given(world) {
      const view = await said(world, "We decided to use Redis for sessions.");
      let { id } = (await world.memory.library({ project: world.project })).entries.find(({ text }) =>
        /Redis/.test(text),
      );
      for (const name of ["Valkey", "Memcached"])
        ({ id } = await world.memory.reviewEntry({
          id,
          action: "edit",
          text: `We decided to use ${name} for sessions.`,
        }));
      return view;
    },
    act: (page) => press(row(page, "Memcached"), "Drop"),
    words: { Redis: [SEARCH, SEARCH], Memcached: [BOTH, SEARCH] },
  },
  "mark a line as wrong": {
    given: async ({ agent, project }) => `recap?chat=${(await repeatedFailure(agent, project)).conversation}`,
    act: (page) => press(page.locator(".told"), "Wrong"),
    read: atFailure,
    words: { frit: [[...BOTH, "reader"], SEARCH] },
  },
  "edit a lesson": {
    given: ({ agent, project }) => repeatedFailure(agent, project).then(() => `library?project=${project}`),
    act: (page) => edit(card(page, "Lessons"), "Edit", { "What agents are told": "Ask for feldspar first." }),
    read: atFailure,
    words: { feldspar: [NOWHERE, ["wake-up", "reader"]] },
  },
  "drop a lesson": {
    given: ({ agent, project }) => repeatedFailure(agent, project).then(() => `library?project=${project}`),
    act: (page) => press(card(page, "Lessons"), "Drop"),
    read: atFailure,
    words: { frit: [[...BOTH, "reader"], SEARCH] },
  },
  "sleep now": {
    async given({ memory, project }) {
      await memory.remember({
        text: "We decided to use Nomad for jobs.",
        speaker: "user",
        chat: "jobs",
        project,
        time: "2020-01-01",
      });
      // Wake-up quotes the last conversation anyway.
      for (const chat of "abcdef") await memory.remember({ text: `Look at ${chat}.`, speaker: "user", chat, project });
      return "sleep";
    },
    act: (page) => press(page, "Sleep now"),
    words: { Nomad: [SEARCH, BOTH] },
  },
  "change a setting": {
    given: (world) => fact(world, "Granite").then(() => "settings"),
    async act(page) {
      await page.getByLabel("facts", { exact: true }).uncheck();
      await settled(page);
    },
    words: { Granite: [WAKE_UP, NOWHERE] },
  },
  "save config.yaml": {
    given: (world) => fact(world, "Dolomite").then(() => "settings"),
    async act(page) {
      await card(page, "config.yaml").getByRole("textbox").fill("wake_up:\n  layers: [pinned]\n");
      await press(card(page, "config.yaml"), "Save");
    },
    words: { Dolomite: [WAKE_UP, NOWHERE] },
  },
  "attach a vault": {
    given: async () => "settings",
    async act(page) {
      await page.getByLabel("Another vault's folder").fill(folder({ "a.md": "The marmot whistles." }));
      await press(page, "Attach");
    },
    words: { marmot: [NOWHERE, SEARCH] },
    isGlobal: true,
  },
  "detach a vault": {
    given: ({ memory }) =>
      memory.attachVault({ path: folder({ "a.md": "The lemming runs." }), name: "Tundra" }).then(() => "settings"),
    act: (page) => confirmed(row(page, "Tundra"), "Detach"),
    words: { lemming: [SEARCH, NOWHERE] },
    isGlobal: true,
    isFinal: true,
  },
  "revoke a token": {
    async given(world) {
      world.holder = await world.agentNamed("leaver");
      return note(world, "The yard is celadon.").then(() => "settings");
    },
    act: (page) => confirmed(row(page, "leaver"), "Revoke"),
    read: ({ holder }, query) =>
      holder.search({ query }).then(
        ({ results }) => results,
        ({ code }) => code,
      ),
    words: { celadon: [[...BOTH, "reader"], BOTH] },
    isFinal: true,
  },
  "sync now": {
    given: (world) => conflicting(world, "The kiln fires at dawn.", "The kiln fires at dusk.").then(() => "overview"),
    act: (page) => press(page, "Sync now"),
    words: { dusk: [NOWHERE, BOTH] },
    isGlobal: true,
    isFinal: true,
  },
  "keep one side of that conflict": {
    given: async () => "overview",
    act: (page) => press(card(page, "Waiting for you").locator(".said").filter({ hasText: "dusk" }), "Keep this one"),
    words: { dawn: [BOTH, NOWHERE], dusk: [BOTH, BOTH] },
    isGlobal: true,
  },
};
