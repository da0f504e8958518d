import { describe, expect, test } from "vitest";
import { counted, say } from "../../../src/base/locale/say.ts";
import { speaking } from "../../../src/base/locale/speaking.ts";
import { CATALOGUES } from "../../../src/base/locale/tables/catalogues.ts";
import { LEGS } from "../../support/legs.ts";
import { haima } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";

describe("the catalogue", () => {
  test.each([
    [() => say`There is no task "${"t1"}".`, "沒有「t1」這個任務。"],
    [() => say`Port ${80} is in use on ${"localhost"}.`, "localhost 的連接埠 80 已被占用。"],
    [() => say`This token is ${"revoked"}.`, "這個權杖已撤銷。"],
    [() => say`It is off by ${counted(1, "passage")}.`, "相差 1 個段落。"],
    [() => say`There is no project "${"revoked"}".`, "沒有「revoked」這個專案。"],
    [() => say`There is no project "${"a. {2} $& b"}".`, "沒有「a. {2} $& b」這個專案。"],
    [() => say`Unheard of ${1}.`, "Unheard of 1."],
    [() => say("constructor"), "constructor"],
  ])("says %s", async (sentence, chinese) => {
    expect(await speaking("zh-Hant", sentence)).toBe(chinese);
  });

  test("Simplified has the mainland's terms", async () => {
    expect(await speaking("zh-Hans", () => say("A server is configured, but no token."))).toBe(
      "已设置服务器，但没有令牌。",
    );
  });

  test("each translation keeps its sentence's commands and values", () => {
    const kept = (text) =>
      [(text.match(/`[^`]+`|\{[a-z_]+\}/g) ?? []).sort(), text.match(/\{\d?\}/g)?.length]
        .join()
        .replace(/\{\d\}/g, "{}");
    for (const catalogue of Object.values(CATALOGUES))
      expect(Object.entries(catalogue).filter(([key, text]) => kept(key) !== kept(text))).toEqual([]);
  });

  test.each(LEGS)("callers who ask together are each answered in their own language on $name", async (leg) => {
    const memory = await (await leg.create()).open();
    const refusal = (language) =>
      speaking(language, () => memory.search({ query: "x", limit: 0 }).catch(({ message }) => message));
    expect(await Promise.all(["zh-Hant", "en", "zh-Hans"].map(refusal))).toEqual([
      "limit：不可小於 1。",
      "limit: must be at least 1.",
      "limit：不可小于 1。",
    ]);
  });
});

describe("the command line", () => {
  test("follows LANG in errors and findings, and leaves codes and --json as they are", async () => {
    const env = freshEnvironment({ LANG: "zh_TW.UTF-8" });
    expect((await haima(env, ["get", "nothing"])).stderr).toMatch(
      /^haima: 沒有 ID 為「nothing」的內容。.*\(NOT_FOUND\)\n$/,
    );
    const { error } = JSON.parse((await haima(env, ["--json", "get", "nothing"])).stdout);
    expect(error.message).toBe('Nothing has the id "nothing".');
    expect((await haima(env, ["doctor"])).stdout).toContain("ok    讀寫測試: 寫入了一筆記憶，也搜尋得到。");
  });

  test("the setting outranks the locale", async () => {
    const env = freshEnvironment({ LC_ALL: "zh_TW.UTF-8" });
    await haima(env, ["config", "language", "zh-Hans"]);
    expect((await haima(env, ["status"])).stdout).toContain("状态：正常。");
  });
});
