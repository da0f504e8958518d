import { expect, it } from "vitest";
import { termsOf } from "../../../src/base/text/analyser.ts";
import { openStore } from "../../../src/interfaces/app/open.ts";
import { renewIndexJob } from "../../../src/memory/memories/old-index.ts";
import { sql } from "../../../src/store/db/sql.ts";
import { closeRuntime } from "../../../src/store/runtime/context.ts";
import { runIfDue } from "../../../src/store/runtime/jobs.ts";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { casePath } from "../../outside/sources/cases.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

it.each([
  ["search-radicals.txt", ["校長", "西門", "民宿", "停車", '"停車"']],
  ["search-kana.txt", ["りんご", "ネコ", '"りんご"']],
  ["search-latin.txt", ["warehouse", "iPhone15", "Kindle 11", '"Kindle 11"', "état", "escalier", '"état du toit"']],
  ["pdf-hyphens.pdf", ["maintenance", "refurbishment"]],
  ["pdf-vertical.pdf", ['"休館"']],
  ["subtitles.srt", ['"保養鑄鐵鍋"']],
])("finds %s by each of %j", async (name, queries) => {
  const memory = await (await sqliteLeg.create()).open();
  await memory.ingest({ paths: [casePath(name)] });
  for (const query of queries) expect((await texts(memory, query)).length, query).toBeGreaterThan(0);
});

it.each([
  ["葛\u{e0100}城", "葛城"],
  ["記\u200b憶", "記憶"],
  ["⼾⿊⾭", "戸黒青"],
  ["ｱｲｽ", "あいす"],
])("gives %j the terms of %j", (one, other) => expect(termsOf(one)).toEqual(termsOf(other)));

it("does not cut a hash into pieces", () => expect(termsOf("3f786850e387")).toHaveLength(1));

it.each([
  [
    "a small one when the store is opened",
    1,
    (store) => store.open({ agent: "coder" }).then((memory) => memory.status({})),
  ],
  ["a large one before a person's search", 50_000, async (store) => texts(await store.open(), "ねこ")],
  ["a large one in the background", 50_000, (_, runtime) => runIfDue(runtime, renewIndexJob)],
])("rebuilds an index that an older release made: %s", async (_, passages, act) => {
  const store = await sqliteLeg.create();
  await (await store.open()).remember({ text: "庭でネコが寝ている。" });
  const runtime = await openStore(await loadConfig(store.environment));
  await runtime.db.run(sql`update segments set analyser = 1, passages = ${passages}`);
  await act(store, runtime);
  const segments = await runtime.db.all(sql`select analyser from segments where ready = 1`);
  await closeRuntime(runtime);
  expect(segments.map(({ analyser }) => analyser > 1)).toEqual([true]);
  expect(await texts(await store.open(), "ねこ")).toHaveLength(1);
});
