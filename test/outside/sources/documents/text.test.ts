import iconv from "iconv-lite";
import { expect, it } from "vitest";
import { fixture, read, textOf } from "./read.ts";

it.each([
  ["big5", "週五不要部署"],
  ["big5", "許功蓋說：快取改成Redis之後延遲降了一半。\r\n"],
  ["big5hkscs", "我哋今日開會決定咗下星期先至部署新版本嘅系統。"],
  ["gbk", "周五不要部署"],
  ["gb18030", "𠮷田说周五把缓存改成Redis之后延迟降了一半。"],
  ["shift_jis", "明日の会議は中止です①"],
  ["euc-jp", "明日の会議は中止です"],
  ["euc-kr", "배포를 다음 주로 미뤘다"],
  ["cp949", "회의가 끝나고 똠얌꿍을 먹으러 갔다"],
  ["utf-16", "週五"],
  ["utf-16le", "週五不要部署，改到下週一。\r\n"],
  ["utf-16be", "明日の会議は中止です。\r\n"],
  ["utf-16le", "Never deploy on Friday"],
  ["windows-1252", "José’s café costs €5 – fine"],
  ["windows-1252", "1,Hélène,paid\n2,Søren,paid\n3,Peña,paid\n4,Inês,paid"],
  ["windows-1250", "Spotkanie zostało przełożone na piątek, proszę o potwierdzenie."],
  ["windows-1254", "Yarın dağıtım yapılmayacak."],
  ["windows-1257", "Sanāksme ir pārcelta uz ceturtdienu."],
  ["windows-1251", "Не выкатывать в пятницу"],
])("reads a short file in %s: %s", async (encoding, words) => {
  expect(await textOf("note.txt", iconv.encode(words, encoding))).toBe(words);
});

it("reads Big5 that begins only after 300 KB of ASCII", async () => {
  const words = `${"GET /health 200\n".repeat(20_000)}週五把快取改成Redis之後延遲降了一半\n`;
  expect((await textOf("app.log", iconv.encode(words, "big5"))).slice(-30)).toBe(words.slice(-30));
});

it.each(["utf-8", "utf-16", "gbk"])("reads 200,000 characters on one line in %s", async (encoding) => {
  const words = `${"周五不要部署。".repeat(30_000)}最后一句`;
  expect((await textOf("a.md", iconv.encode(words, encoding))) === words).toBe(true);
});

it("keeps text as it is, but for a byte order mark", async () => {
  expect(await textOf("a.md", "\uFEFF# 標題\r\n\r\n\x1b[31m  \uFFFD\n")).toBe("# 標題\r\n\r\n\x1b[31m  \uFFFD\n");
});

it("obeys a named encoding, and refuses an unknown one", async () => {
  const bytes = iconv.encode("Łódź", "windows-1250");
  expect(await textOf("a.txt", bytes, { encoding: "windows-1250" })).toBe("Łódź");
  await expect(read("a.txt", bytes, { encoding: "klingon" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

it("refuses text that it could store only with replacement characters", async () => {
  const cut = Buffer.from("第一行沒有問題\n週五不要部署").subarray(0, -1);
  await expect(read("a.txt", cut)).rejects.toMatchObject({
    code: "FILE_CORRUPT",
    message: expect.stringContaining("Line 2"),
  });
});

it("tells binary and empty files from text", async () => {
  await expect(read("a.bin", fixture("old.xls"))).rejects.toMatchObject({ code: "UNKNOWN_FORMAT" });
  for (const empty of ["", "\uFEFF", " \r\n\r\n "]) {
    await expect(read("a.txt", empty)).rejects.toMatchObject({ code: "NO_TEXT" });
  }
});
