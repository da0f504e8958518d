import { zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { edited, fixture, read, textOf } from "./read.ts";

const LANGUAGES = [
  {
    language: "zh",
    title: "採購計畫",
    body: "週五把快取改成Redis之後延遲降了一半，因此我們決定在第三季把其餘的服務也遷移過去，並且保留舊的叢集兩個月作為備援，以免資料遺失。",
    section: "預算",
    table: "| 品項 | 數量 | 單價 |\n| --- | --- | --- |\n| 烏龍茶 | 12 | 350 |\n| 紅茶 | 8 | 120 |",
    closing: "結論",
    last: "週五不要部署",
    note: "報價含稅",
    footer: "海馬茶行內部文件",
    sheets: ["訂單", "備註"],
    team: "業務部",
  },
  {
    language: "en",
    title: "Purchase plan",
    body: "Moving the cache to Redis on Friday halved the latency, so the remaining services follow in the third quarter, and max_retries stays at five for R&D until the old cluster is gone.",
    section: "Budget",
    table: "| Item | Count | Price |\n| --- | --- | --- |\n| Oolong tea | 12 | 350 |\n| Black tea | 8 | 120 |",
    closing: "Outcome",
    last: "Never deploy on Friday",
    note: "Prices include tax",
    footer: "Internal to the tea shop",
    sheets: ["Orders", "Remarks"],
    team: "Sales",
  },
];

describe.each(LANGUAGES)("files that LibreOffice wrote in $language", (words) => {
  it.each(["docx", "pdf", "html"])(
    "keeps the headings, paragraph, table, footnote and footer of %s",
    async (format) => {
      const text = await textOf(`report-${words.language}.${format}`);
      expect(text).toContain(`# ${words.title}\n\n${words.body}\n\n## ${words.section}\n\n${words.table}`);
      for (const part of [words.last, words.note, words.footer]) expect(text).toContain(part);
    },
  );

  it("marks a PDF's pages, and keeps a footnote's number off the word before it", async () => {
    const text = await textOf(`report-${words.language}.pdf`);
    expect(text).toMatch(/^<!-- page 1 -->\n/);
    expect(text).toContain(`<!-- page 2 -->\n\n## ${words.closing}\n\n${words.last}^1`);
  });

  it("reads an EPUB under the titles of its contents", async () => {
    const text = await textOf(`report-${words.language}.epub`);
    expect(text).toMatch(new RegExp(`^# ${words.title}\n`));
    for (const part of [words.body, words.table, words.last]) expect(text).toContain(part);
  });

  it("reads slides in order, with notes and tables", async () => {
    const text = await textOf(`slides-${words.language}.pptx`);
    expect(text).toContain(`<!-- page 1 -->\n\n# ${words.title}\n\n${words.body}\n\nNotes: ${words.note}`);
    expect(text).toContain(`# ${words.section}\n\n${words.table}`);
    expect(text.match(/(?<=^# .* )\d+$/gm)).toEqual(["3", "4", "5", "6", "7", "8", "9", "10", "11"]);
  });

  it("reads every sheet, with real dates, results, merged cells and comments", async () => {
    const text = await textOf(`orders-${words.language}.xlsx`);
    expect(text).toContain(`# ${words.sheets[0]}\n\n${words.title}\n\n| `);
    expect(text).toContain(`| ${words.team} | 2024-03-01 | 09:30 | 7% | 00501 | 4200 |`);
    expect(text).toContain(`| ${words.team} | 2024-12-31 | 2025-01-02 17:45 | 12.5% | 10617 | 0.3 |`);
    expect(text).toContain(`# ${words.sheets[1]}\n\n| ${words.last} |`);
    expect(text).toContain(`Comment on A1: ${words.note}`);
  });
});

it("reads CJK fonts that a PDF does not embed, and names its pages without text", async () => {
  const { text, warnings } = await read("unembedded.pdf");
  expect(text.split(/\s*<!-- page \d -->\s*/)).toEqual(["", "周五不要部署", "明日の会議は中止", "배포를 미뤘다", ""]);
  expect(warnings).toEqual([expect.stringMatching(/no text.*: 4\./)]);
});

it("follows the order of slides that were moved", async () => {
  const swap = (xml) => xml.replace(/(<p:sldId [^>]*>)(<p:sldId [^>]*>)/, "$2$1");
  const text = await textOf("moved.pptx", edited("slides-en.pptx", { "ppt/presentation.xml": swap }));
  expect(text).toMatch(/^<!-- page 1 -->\n\n# Budget/);
});

it("dates an Office file by when it was saved", async () => {
  const saved = (xml) => xml.replace(/(<dcterms:modified[^>]*>).*?(?=<)/, "$12023-05-06T07:08:09Z");
  const withDate = (xml) =>
    xml.includes("dcterms:modified")
      ? saved(xml)
      : xml.replace("</cp:core", "<dcterms:modified>2023-05-06T07:08:09Z</dcterms:modified></cp:core");
  const { time } = await read("a.docx", edited("report-en.docx", { "docProps/core.xml": withDate }));
  expect(time).toBe(Date.parse("2023-05-06T07:08:09Z"));
});

describe("workbooks from other programs", () => {
  const SHEET = "xl/worksheets/sheet1.xml";
  const workbook = (edits) => read("a.xlsx", edited("orders-en.xlsx", edits));

  it("counts days from 1904 where the workbook says so", async () => {
    const { text } = await workbook({
      "xl/workbook.xml": (xml) => xml.replace("<workbookPr ", '<workbookPr date1904="1" '),
    });
    expect(text).toContain("| 2028-03-02 | 09:30 |");
  });

  it("leaves out the readings that Japanese Excel records", async () => {
    const reading = (xml) => xml.replace("Sales</t>", 'Sales</t><rPh sb="0" eb="2"><t>エイギョウ</t></rPh>');
    expect((await workbook({ "xl/sharedStrings.xml": reading })).text).toContain("| Sales | 2024-03-01");
  });

  it("keeps a formula that was never calculated, and says so", async () => {
    const { text, warnings } = await workbook({ [SHEET]: (xml) => xml.replace("<v>4200</v>", "") });
    expect(text).toContain("| =12*350 |");
    expect(warnings).toEqual([expect.stringContaining("no saved result")]);
  });

  it("stays small when a stray cell lies in the far corner", async () => {
    const stray = '<row r="1048576"><c r="XFD1048576" t="inlineStr"><is><t>stray</t></is></c></row></sheetData>';
    const { text } = await workbook({ [SHEET]: (xml) => xml.replace("</sheetData>", stray) });
    expect(text).toContain("| stray |");
    expect(text.length).toBeLessThan(1000);
  });
});

describe("files that cannot be read", () => {
  const drm = '<encryption><CipherReference URI="OEBPS/sections/section0001.xhtml"/></encryption>';
  it.each([
    ["locked.pdf", "FILE_ENCRYPTED", /password/],
    ["locked.docx", "FILE_ENCRYPTED", /password/],
    ["drm.epub", "FILE_ENCRYPTED", /DRM/, edited("report-en.epub", { "META-INF/encryption.xml": () => drm })],
    ["blank.pdf", "NO_TEXT", /no text layer/],
    ["blank.docx", "NO_TEXT", /no text/],
    ["empty.xlsx", "NO_TEXT", /empty/, ""],
    ["old.xls", "UNKNOWN_FORMAT", /97-2003/],
    ["letter.rtf", "UNKNOWN_FORMAT", /\.rtf/, "{\\rtf1 hello}"],
    ["cut.pdf", "FILE_CORRUPT", /PDF/, fixture("report-en.pdf").subarray(0, 3000)],
    ["cut.docx", "FILE_CORRUPT", /damaged/, fixture("report-en.docx").subarray(0, 3000)],
    [
      "cut.xlsx",
      "FILE_CORRUPT",
      /cut short/,
      edited("orders-en.xlsx", { "xl/worksheets/sheet1.xml": (xml) => xml.slice(0, -900) }),
    ],
    ["misnamed.xlsx", "FILE_CORRUPT", /no workbook/, fixture("report-en.docx")],
  ])("%s gets %s", async (name, code, message, content = undefined) => {
    await expect(read(name, content)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it("refuses a document over the size limit", async () => {
    await expect(read("report-zh.pdf", undefined, { maxBytes: 1000 })).rejects.toMatchObject({
      code: "FILE_TOO_LARGE",
    });
  });

  it("refuses a small file that expands without measure", async () => {
    const bomb = zipSync({ "word/document.xml": new Uint8Array(65 * 2 ** 20) }, { level: 1 });
    for (const name of ["a.docx", "a.xlsx", "a.pptx", "a.epub"]) {
      await expect(read(name, bomb)).rejects.toMatchObject({ code: "ARCHIVE_LIMIT" });
    }
  });
});
