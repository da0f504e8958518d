import fc from "fast-check";
import { expect, it } from "vitest";
import { ENGINES } from "../../support/legs.ts";

const REFUSALS = ["NOT_FOUND", "CONFLICT", "INVALID_INPUT"];
const FILTERS = [{}, { project: "p0" }, { topic: "t1" }, { agent: "ravi" }];

it.for(ENGINES)("the kept counts equal those of the memories themselves after any changes, on $name", async (leg) => {
  const store = await leg.create();
  const agents = [await store.open({ agent: "mei" }), await store.open({ agent: "ravi" })];
  const ids = [];
  const note = async (memory, n, more) => {
    const place = n % 4 === 3 ? { global: true } : { project: `p${n % 3}` };
    const input = {
      text: `note ${ids.length}`,
      topic: `t${n % 2}`,
      time: `2025-01-${10 + (n % 19)}`,
      ...place,
      ...more,
    };
    ids.push((await memory.remember(input)).id);
  };
  const pick = (n) => ids[n % ids.length];
  const STEPS = [
    note,
    note,
    (memory, n) => note(memory, n, { private: true }),
    (memory, n) => note(memory, n, { supersedes: pick(n) }),
    (memory, n) => memory.forget({ id: pick(n), purge: n % 4 === 0 }),
    (memory, n) => memory.revise({ id: pick(n), recover: true }),
    (memory, n) => memory.revise({ id: pick(n), project: `p${n % 2}`, topic: `t${n % 3}` }),
    (memory, n) => memory.writePage({ page: "Log", text: `${n} ${"long ".repeat(900)}`, global: true }),
    (memory, n) => memory.isolateProject({ project: "p2", isolated: n % 2 === 0 }),
    (memory) => memory.undo(),
  ];
  await note(agents[0], 0);
  const steps = fc.array(fc.tuple(fc.nat(STEPS.length - 1), fc.nat(1), fc.nat(99)), { minLength: 10, maxLength: 10 });
  const property = fc.asyncProperty(steps, async (sequence) => {
    for (const [step, agent, n] of sequence)
      await STEPS[step](agents[agent], n).catch((error) => REFUSALS.includes(error.code) || Promise.reject(error));
    for (const view of ["projects", "topics", "agents"]) {
      for (const filter of FILTERS) {
        // A filter by time is answered from the memories.
        const list = async (more) =>
          (await agents[0].browse({ view, ...filter, ...more })).items.filter(({ count }) => count);
        expect(await list({})).toEqual(await list({ since: "1990-01-01" }));
      }
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 8, endOnFailure: true });
});
