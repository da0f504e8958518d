import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";

it.each([undefined, "", "# mine\nnull\n", "# mine\n---\n", "# mine\nsleep:\nmine:\n", "# mine\nsleep: {}\n"])(
  "unsets a key and then sets others in the settings file %j",
  async (text) => {
    const store = await sqliteLeg.create();
    if (text !== undefined) writeFiles(store.home, { "config.yaml": text });
    const memory = await store.open();
    await memory.config({ key: "sleep.cron", unset: true });
    await memory.config({ key: "mine.max_mb", value: "7" });
    expect((await memory.config({ key: "sleep.cron", value: "off" })).settings).toMatchObject([{ value: "off" }]);
    expect((await memory.config({ key: "mine.max_mb" })).settings).toMatchObject([{ value: 7 }]);
    if (text) expect(readFileSync(join(store.home, "config.yaml"), "utf8")).toContain("# mine");
  },
);

it("names the cause when the settings cannot be written, and keeps them", async () => {
  const store = await sqliteLeg.create();
  writeFiles(store.home, { "config.yaml": "agent: kept\n" });
  mkdirSync(join(store.home, "config.yaml.bak"));
  await expect((await store.open()).config({ key: "agent", value: "lost" })).rejects.toMatchObject({
    code: "STORE_UNAVAILABLE",
    next: expect.stringContaining("free space"),
  });
  expect(readFileSync(join(store.home, "config.yaml"), "utf8")).toBe("agent: kept\n");
});
