import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { catalogueIn } from "../../../src/base/locale/catalogue.ts";
import { SENTENCES } from "../../../src/base/locale/sentences.ts";
import { translate } from "../../../src/base/locale/translate.ts";
import { haima } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";

const [traditional, simplified] = [await catalogueIn("zh-Hant"), await catalogueIn("zh-Hans")];

describe("the catalogue", () => {
  test.each([
    ['There is no task "t1". List the tasks to see their ids.', "沒有「t1」這個任務。請列出任務以查看 ID。"],
    ["Port 80 is in use on localhost.", "localhost 的連接埠 80 已被占用。"],
    ["This token is revoked.", "這個權杖已撤銷。"],
    ["It is off by 3 passages.", "相差 3 個段落。"],
    ['There is no project "too long".', "沒有「too long」這個專案。"],
    ["Unheard of. Give its path. Nor this.", "Unheard of. 請提供它的路徑。Nor this."],
    ["constructor", "constructor"],
  ])("translates %j", (english, chinese) => {
    expect(translate(traditional, english)).toBe(chinese);
  });

  test("Simplified has the mainland's terms", () => {
    expect(translate(simplified, "A server is configured, but no token. The file is empty.")).toBe(
      "已设置服务器，但没有令牌。文件是空的。",
    );
  });

  test("each translation keeps its sentence's commands and named values", () => {
    const kept = (text) => (text.match(/`[^`]+`|\{[a-z_]+\}/g) ?? []).sort();
    for (const catalogue of [traditional, simplified])
      expect(Object.entries(catalogue).filter(([key, text]) => String(kept(key)) !== String(kept(text)))).toEqual([]);
  });

  test("each sentence is found again whatever name it holds, and keeps that name", () => {
    const names = fc.stringMatching(/^X[\w$&{}/海-]{1,12}$/u);
    fc.assert(
      fc.property(names, (name) => {
        for (const key of Object.keys(SENTENCES)) {
          const english = key.replaceAll("{}", () => name);
          const chinese = translate(traditional, english);
          expect(chinese).not.toBe(english);
          expect(chinese.includes(name), key).toBe(key.includes("{}"));
        }
      }),
      { seed: 21, numRuns: 5 },
    );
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
