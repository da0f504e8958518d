import { describe, expect, it } from "vitest";
import { ENGINES } from "../../support/legs.ts";

describe.each(ENGINES)("correcting a fact on $name", (leg) => {
  async function owners() {
    const memory = await (await leg.create()).open();
    const { id: source } = await memory.remember({ text: "From the minutes" });
    const ids = [];
    for (const [object, from] of Object.entries({ Ann: "2018-01-01", Mei: "2020-01-01", Ravi: "2022-01-01" }))
      ids.push((await memory.recordFact({ subject: "Kiln", predicate: "owner", object, from, source })).id);
    const timeline = async () =>
      (await memory.facts({ view: "timeline", entity: "Kiln" })).facts
        .map(({ object, valid_from, valid_to }) => `${valid_from} ${object} ${valid_to}`)
        .sort();
    return { memory, source, mei: ids[1], ravi: ids[2], timeline, before: await timeline() };
  }
  const [ANN, MEI, RAVI] = ["2018-01-01 Ann 2019-12-31", "2020-01-01 Mei 2021-12-31", "2022-01-01 Ravi null"];

  it.for([
    [{ object: "Lin", since: "2021-01-01" }, [ANN, "2020-01-01 Mei 2020-12-31", "2021-01-01 Lin 2021-12-31", RAVI]],
    [{ object: "Lin", since: "2024-01-01" }, [ANN, "2020-01-01 Lin 2021-12-31", RAVI]],
    [{ object: "Lin" }, [ANN, "2020-01-01 Lin 2021-12-31", RAVI]],
    [{ from: "2019-06-01" }, ["2018-01-01 Ann 2019-05-31", "2019-06-01 Mei 2021-12-31", RAVI]],
    [{ to: "2021-06" }, [ANN, "2020-01-01 Mei 2021-06-30", RAVI]],
  ])("keeps an ended one's place and source for %j, and can be undone", async ([wish, expected]) => {
    const { memory, source, mei, timeline, before } = await owners();
    const { fact, batch } = await memory.correctFact({ id: mei, ...wish });
    expect([await timeline(), fact.current, fact.memory]).toEqual([expected, false, source]);
    await memory.undo({ batch });
    expect(await timeline()).toEqual(before);
  });

  it.for([
    ["mei", { object: "Lin", since: "2021-01-01" }],
    ["ravi", { object: "Lin", since: "2024-01-01" }],
    ["ravi", { predicate: "keeper", since: "2024-01-01" }],
  ])("lets %s's hold again when the replacement %j is retracted", async ([name, wish]) => {
    const { memory, timeline, ...ids } = await owners();
    const { fact } = await memory.correctFact({ id: ids[name], ...wish });
    await memory.recordFact({ action: "retract", id: fact.id });
    expect(await timeline()).toEqual([ANN, MEI, RAVI]);
  });

  it("refuses dates that cannot be, and changes nothing", async () => {
    const { memory, mei, timeline, before } = await owners();
    for (const wish of [{ from: "2017-01-01" }, { from: "2023-01-01" }, { to: "2019-01-01" }, { from: "2020-01-01" }])
      await expect(memory.correctFact({ id: mei, ...wish })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    expect(await timeline()).toEqual(before);
  });

  it("renames an entity by its letter case alone, again and back", async () => {
    const { memory } = await owners();
    const name = async () => (await memory.names({ of: "entity", text: "kiln" })).names[0].name;
    let batch = "";
    for (const object of ["KILN", "kiln", "KILN"]) {
      ({ batch } = await memory.recordFact({ action: "merge", subject: await name(), object }));
      expect(await name()).toBe(object);
    }
    await memory.undo({ batch });
    expect(await name()).toBe("kiln");
  });
});
