import { expect, it } from "vitest";
import { edited, textOf } from "./read.ts";

function workbook(rows, merged, format = "General") {
  const cell = (value) =>
    typeof value === "number" ? `<c s="0"><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const data = rows.map((row) => `<row>${row.map(cell).join("")}</row>`).join("");
  const merges = merged.map((range) => `<mergeCell ref="${range}"/>`).join("");
  const edits = {
    "xl/worksheets/sheet1.xml": () => `<worksheet><sheetData>${data}</sheetData>${merges}</worksheet>`,
    "xl/styles.xml": () =>
      `<styleSheet><numFmts><numFmt numFmtId="164" formatCode='${format}'/></numFmts>
       <cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>`,
  };
  return textOf("a.xlsx", edited("orders-en.xlsx", edits));
}

it.each([
  ["mm:ss.0", 83.45 / 86_400, "00:01:23.45"],
  ["mm:ss.0", 60 / 86_400, "00:01:00"],
  ["h:mm", 1.5, "36:00"],
  ["h:mm", 45_352.5, "2024-03-01 12:00"],
  ['"INV-"0000', 42, "INV-0042"],
  ["00000\\-0000;", 21_341_234, "02134-1234"],
  ["0.00", 42, "42"],
])("reads %s with %d as %s", async (format, value, text) => {
  expect(await workbook([[value]], [], format)).toContain(`| ${text} |`);
});

it("joins the levels of a header, below its title", async () => {
  const rows = [["Sales"], ["Region", 2023, "", 2024], ["", "H1", "H2", "H1", "H2"], ["North", 1, 2, 3, 4]];
  expect(await workbook(rows, ["A1:E1", "A2:A3", "B2:C2", "D2:E2"])).toContain(
    `Sales\n\n| Region | 2023 H1 | 2023 H2 | 2024 H1 | 2024 H2 |\n|${" --- |".repeat(5)}\n| North | 1 | 2 | 3 | 4 |`,
  );
});

it("takes no data into a header of one level with a merged cell", async () => {
  const rows = [
    ["Name", "", "Age"],
    ["Ann", "Lee", 30],
  ];
  expect(await workbook(rows, ["A1:B1"])).toContain("| Name |  | Age |\n| --- | --- | --- |\n| Ann | Lee | 30 |");
});
