import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { numeral } from "../../../../src/outside/sources/documents/docx-numerals.ts";
import { unwrapper } from "../../../../src/outside/sources/documents/pdf-hyphens.ts";
import { numberFormat } from "../../../../src/outside/sources/documents/xlsx-numbers.ts";
import { casePath, caseText, readCase } from "../cases.ts";
import { read } from "../conversations.ts";

const documentOf = async (name) => (await readCase(name)).documents[0];

function edited(name, part, edit) {
  const parts = unzipSync(readFileSync(casePath(name)));
  return read(name, zipSync({ ...parts, [part]: strToU8(edit(strFromU8(parts[part]))) }));
}

it.each([
  ["word-clauses.docx", /第一條 借用時間.*第二條 押金.*\(1\) 逾時.*\(2\) 損壞.*\n第三條 雨天/s],
  [
    "word-numbered-headings.docx",
    /^# 1 Scope.*# 2 Watering.*## 2\.1 Seedlings.*\n3\. +Close the valve.*## 2\.2 Ferns/s,
  ],
  ["word-check-boxes.docx", /☐葷食 ☑素食.*☑接駁車 ☐自行前往/s],
  ["word-chart.docx", /harvest\.\n\nHarvest by orchard.*\| Hillside \| Riverbank \|.*\| 412 \| 367 \|/s],
  ["excel-text-box.xlsx", /# 在庫.*棚卸しは毎月第三金曜日に行う\n\n# 手順\n\n鍵は受付で借りる$/s],
  ["excel-currency.xlsx", /NT\$ 1200.*¥ 1200.*89\.5 €.*\$ 45\.25.*30000 원.*CHF 75/s],
  ["powerpoint-comments.pptx", /page 2.*Comment by B: The tent hire is missing from this total\.$/s],
  ["powerpoint-threads.pptx", /甲: 日期撞到連假\n\nReply by 乙: 已改到四月第二週\n\n<!-- page 2/],
  [
    "pdf-fake-bold.pdf",
    /-->\n\n仓库安全须知\n\n谢谢各位，请常常检查门窗。\n\nClosing checklist\n\nThe bookkeeper locks room 1100\.$/,
  ],
  ["pdf-hyphens.pdf", /the maintenance of.*the refurbishment of.*2025-2026\..*North-South channel/],
  [
    "pdf-vertical.pdf",
    /\n図書館は毎週月曜日に休館します。返却は正面のポストをご利用ください。\n\n<!-- page 2 -->\n\n傘は、入口に置きます。$/,
  ],
])("reads %s as it is shown", async (name, shown) => {
  expect((await documentOf(name)).text).toMatch(shown);
});

describe("Word", () => {
  it("starts a list again where it is told to, and does not count a deleted paragraph", async () => {
    const restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="21"/></w:lvlOverride></w:num>';
    expect(
      (await edited("word-clauses.docx", "word/numbering.xml", (xml) => xml.replace("</w:num>", restart))).documents[0]
        .text,
    ).toMatch(/第二十一條 借用.*第二十三條 雨天/s);
    const deleted = (xml) => xml.replace("</w:numPr>", '</w:numPr><w:rPr><w:del w:id="1"/></w:rPr>');
    expect((await edited("word-clauses.docx", "word/document.xml", deleted)).documents[0].text).toContain(
      "第二條 雨天",
    );
  });

  it.each([
    ["chineseCounting", 10, "十"],
    ["chineseCounting", 110, "一百一十"],
    ["chineseCounting", 1005, "一千零五"],
    ["japaneseCounting", 105, "百五"],
    ["ideographLegalTraditional", 12, "壹拾貳"],
    ["upperRoman", 14, "XIV"],
    ["lowerLetter", 28, "bb"],
    ["ordinal", 12, "12th"],
    ["ganada", 3, "다"],
  ])("writes %s %i as %s", (format, value, text) => expect(numeral(format, value)).toBe(text));

  it("reports an embedded file", async () => {
    const link =
      '<Relationship Id="rId9" Type="http://example.com/oleObject" Target="embeddings/a.bin"/></Relationships>';
    const { warnings } = await edited("word-chart.docx", "word/_rels/document.xml.rels", (xml) =>
      xml.replace("</Relationships>", link),
    );
    expect(warnings).toEqual(["Embedded files were left out: 1."]);
  });
});

it.each([
  ["£#,##0.00;[Red]-£#,##0.00", "£ 1200"],
  ['0.0\\ "kg"', "1200 kg"],
  ["#,##0\\ \\z\\ł", "1200 zł"],
  ['$#,##0,"K"', "$ 1200"],
  ['0"."0,"万"', "1200"],
  ["[$-409]#,##0_);(#,##0)", "1200"],
  ["0.00E+00", "1200"],
])("keeps the unit of the format %s", (pattern, text) => expect(numberFormat(pattern, false)("1200")).toBe(text));

it.each([
  ["a well-", "known port", "a well-known port"],
  ["the dry-", "dock is", "the dry-dock is"],
  ["pre-", "and post-war", "pre- and post-war"],
  ["Über\u00ad", "fahrt", "Überfahrt"],
])("joins a PDF's lines %j and %j", (before, after, text) => {
  expect(unwrapper(["one dry-dock here", before, after])(before, after)).toBe(text);
});

describe("mail", () => {
  const FRENCH =
    "From: A <a@example.com>\nTo: B <b@example.com>\nSubject: Réunion du café\n\nLa réunion est déplacée au deuxième étage, dans la grande bibliothèque.";
  const CHINESE =
    "From: 甲 <a@example.com>\nTo: 乙 <b@example.com>\nSubject: 春季盤點通知\nAttachments: shelf.bin\n\n倉庫下週三暫停出貨。";

  it.each([
    ["mail-quoted-printable.eml", FRENCH, "2025-03-14T14:05Z"],
    ["mail-base64.eml", CHINESE, "2025-03-14T07:05Z"],
    ["subtitles.srt", "今天介紹如何保養鑄鐵鍋，先用熱水沖洗。\n\n最後抹上一層薄油。", undefined],
  ])("%s is decoded, however it was saved", async (name, text, time) => {
    const saved = caseText(name);
    for (const form of [
      saved,
      `\ufeff${saved.replaceAll("\r", "")}`,
      saved.replaceAll("\n", ""),
      iconv.encode(saved, "utf-16le", { addBOM: true }),
    ]) {
      const [document] = (await read(name, form)).documents;
      expect([document.text, document.time]).toEqual([text, time && Date.parse(time)]);
    }
  });

  it("a mailbox gives each mail and each attached document, and counts what it left out", async () => {
    const from = "From a@example.com Fri Mar 14 15:05:00 2025\n";
    const attached =
      'Subject: Prices\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n<p>See <b>below</b></p>\n--b\nContent-Type: text/csv\nContent-Disposition: attachment; filename="p.csv"\n\nitem,price\ntea,3\n--b--\n';
    const box = [
      caseText("mail-quoted-printable.eml"),
      caseText("mail-base64.eml"),
      "Subject: x\n\n>From here on\n",
      attached,
    ].map((mail) => `${from}${mail}\n`);
    const { documents, skipped } = await read("Inbox", box.join(""));
    expect(documents.map(({ text }) => text)).toEqual([
      FRENCH,
      CHINESE,
      "Subject: x\n\nFrom here on",
      expect.stringMatching(/p\.csv\n\nSee below$/),
      expect.stringContaining("| tea | 3 |"),
    ]);
    expect([new Set(documents.map(({ part }) => part)).size, skipped]).toEqual([
      5,
      { "attachment of an unknown format": 1 },
    ]);
  });
});

it("says each line of rolling captions once", async () => {
  const cues = [
    "00:01.000 --> 00:02.000\n \nso<00:00:01.500><c> today</c>",
    "00:02.000 --> 00:02.010\nso today\n ",
    "00:02.010 --> 00:04.000\nso today\nwe bake",
  ];
  expect((await read("a.vtt", `WEBVTT\nKind: captions\n\n${cues.join("\n\n")}\n`)).documents[0].text).toBe(
    "so today we bake",
  );
});
