import { expect, it } from "vitest";
import { textOf } from "./read.ts";

const at = (x, y, text, size = 10) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET`;

function pdf(drawn, annotations = []) {
  const content = drawn.join("\n");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >>
      /Annots [${annotations.map((_, index) => `${index + 6} 0 R`).join(" ")}] >>`,
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Courier >>",
    ...annotations.map((entries) => `<< /Type /Annot ${entries} >>`),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return textOf("a.pdf", `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`);
}

it("keeps figures under their header when a table's corner is empty", async () => {
  const rows = [
    ["", "2023", "2024"],
    ["Revenue", "100", "200"],
    ["Tax", "", "9"],
  ];
  const text = await pdf(rows.flatMap((row, y) => row.map((cell, x) => at(50 + x * 100, 700 - y * 20, cell))));
  expect(text).toContain("|  | 2023 | 2024 |\n| --- | --- | --- |\n| Revenue | 100 | 200 |\n| Tax |  | 9 |");
});

it("marks a negative exponent once, however it is drawn", async () => {
  const base = at(50, 700, "Rate 10");
  expect(await pdf([base, at(92, 704, "-3", 7)])).toContain("Rate 10^-3");
  expect(await pdf([base, at(92, 704, "-", 8), at(97, 704, "3", 7)])).toContain("Rate 10^-3");
});

it("keeps a form's answers and a page's notes", async () => {
  const field = (y, entries) => `/Subtype /Widget /Rect [200 ${y} 300 ${y + 20}] ${entries}`;
  const text = await pdf(
    [at(50, 700, "Applicant:")],
    [
      field(690, "/FT /Tx /T (f1) /V (Ann Lee)"),
      field(660, "/FT /Ch /Ff 131072 /T (f2) /TU (City) /Opt [[(1) (Taipei)] [(2) (Osaka)]] /V (2)"),
      field(630, "/FT /Btn /T (Member) /V /Yes"),
      field(600, "/FT /Btn /T (Retired) /V /Off"),
      field(570, "/FT /Tx /T (Unanswered)"),
      field(540, "/FT /Tx /Ff 8192 /T (PIN) /V (1234)"),
      "/Subtype /Text /Rect [50 500 80 530] /Contents (Call her first)",
    ],
  );
  expect(text.split("\n\n").slice(2)).toEqual([
    "Note: Call her first",
    "Applicant: Ann Lee",
    "City: Osaka",
    "Member: Yes",
  ]);
});
