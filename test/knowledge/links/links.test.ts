import { describe, expect, test } from "vitest";
import { LEGS } from "../../support/legs.ts";

describe.each(LEGS)("links on $name", (leg) => {
  test("projects that share a topic have a tunnel, in either script", async () => {
    const memory = await (await leg.create()).open();
    for (const place of [
      "shop 認證",
      "app 认证",
      "app billing",
      "bank billing",
      "bank audit",
      "shop general",
      "farm general",
    ]) {
      const [project, topic] = place.split(" ");
      await memory.remember({ text: `A note of ${place}`, project, topic });
    }
    expect((await memory.links({})).topics.map(({ projects }) => projects.sort().join()).sort()).toEqual([
      "app,bank",
      "app,shop",
    ]);
    const { topics } = (await memory.facts({ view: "links", entity: "認證", hops: 2 })).links;
    expect(topics.find(({ topic }) => topic === "audit")).toMatchObject({ hop: 2, via: ["bank"] });
    expect((await memory.browse({ view: "links", project: "bank" })).items).toMatchObject([{ name: "billing" }]);
  });

  test("explicit links are one in either direction, are followed, and are removed", async () => {
    const memory = await (await leg.create()).open();
    const outage = await memory.remember({ text: "The shop was down for an hour.", project: "shop", topic: "outages" });
    const fix = await memory.remember({ text: "Pool size raised to 40.", project: "shop", topic: "database" });
    await memory.remember({ text: "The bank pools too.", project: "bank", topic: "pools" });
    const first = await memory.recordFact({
      action: "link",
      subject: outage.id,
      predicate: "fixed by",
      object: fix.id,
    });
    expect((await memory.link({ from: fix.id, to: outage.id })).link).toMatchObject({
      id: first.id,
      label: "fixed by",
    });
    await memory.link({ from: fix.id, to: "bank/pools" });
    await expect(memory.link({ from: fix.id, to: "bank/pols" })).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect((await memory.links({ from: outage.id, hops: 2 })).links).toMatchObject([
      { hop: 1, to: { preview: "Pool size raised to 40." } },
      { hop: 2, to: { project: "bank", topic: "pools" } },
    ]);
    expect((await memory.links({ from: "bank/pools" })).links).toMatchObject([{ direction: "incoming" }]);
    await memory.recordFact({ action: "unlink", subject: first.id });
    expect((await memory.links({ from: outage.id })).links).toEqual([]);
    await memory.undo({});
    expect((await memory.links({ from: outage.id })).links).toHaveLength(1);
  });

  test("a link to a page outlives its edits", async () => {
    const memory = await (await leg.create()).open();
    const note = await memory.remember({ text: "Glaze cracks above 1,200 degrees." });
    const { name } = await memory.writePage({ page: "Glazes", text: "Celadon is green." });
    await memory.link({ from: note.id, to: name });
    const { id } = await memory.writePage({ page: "Glazes", text: "Tenmoku is black." });
    expect((await memory.links({ from: "Glazes" })).links).toMatchObject([{ to: { memory: id } }]);
  });
});
