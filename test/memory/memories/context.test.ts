import { describe, expect, it } from "vitest";
import { repository } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

const DJANGO = "修好 src/views.py 的 Django 測試 fix";
const RUST = "The fix is in main.rs, see https://example.com/notes.md";

describe.each(LEGS)("recorded context on $name", (leg) => {
  async function filled() {
    const store = await leg.create();
    const memory = await store.open({ agent: "ada", directory: repository() });
    await memory.remember({ text: DJANGO, context: { ticket: { id: 7, labels: ["urgent", "web"] } } });
    await memory.remember({ text: RUST });
    await (await store.open({ agent: "bo" })).remember({ text: "A private fix in secret.py", private: true });
    return memory;
  }

  it("filters a search by dotted paths", async () => {
    const memory = await filled();
    const found = async (context) => (await texts(memory, "fix", { context })).sort();
    expect(await found("languages=Python")).toEqual([DJANGO]);
    expect(await found("branch=main,files=main.rs")).toEqual([RUST]);
    expect(await found({ "ticket.id": 7, frameworks: "django", concepts: "testing" })).toEqual([DJANGO]);
    expect(await found('{"ticket": {"labels": ["web", "other"]}}')).toEqual([DJANGO]);
    expect(await found({ languages: ["rust", "python"] })).toEqual([RUST, DJANGO]);
    expect(await found({ branch: "other" })).toEqual([]);
    await expect(found("main")).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });

  it("is summarised by browse, without others' private notes", async () => {
    const { items } = await (await filled()).browse({ view: "contexts", limit: 100 });
    const counts = Object.fromEntries(items.map(({ name, count }) => [name, count]));
    expect(counts).toMatchObject({ "branch=main": 2, "languages=python": 1, "file_types=.rs": 1 });
    expect(Object.keys(counts).filter((name) => name.startsWith("files="))).toEqual([
      "files=main.rs",
      "files=src/views.py",
    ]);
  });
});
