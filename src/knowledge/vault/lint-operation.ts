import * as z from "zod";
import { oneLine } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

const Rule = z.enum(["duplicate", "broken-link", "format", "cross-reference"]);

export const lintPages = defineOperation({
  summary: "Find duplicates, broken links, bad format and missing cross-references",
  access: "read",
  accessFor: ({ fix }) => (fix ? "owner" : "read"),
  input: z.strictObject({
    page: Label.optional().describe("Only this page"),
    vault: Label.optional().describe("Only this vault"),
    project: Label.optional().describe("Only this project"),
    rules: z
      .array(Rule)
      .optional()
      .describe(`Only these: ${Rule.options.join(", ")}`),
    fix: z.boolean().optional().describe("Mend what can be mended; this can be undone"),
    limit: z.int().min(1).max(100_000).default(200).describe("Most findings listed"),
  }),
  output: z.object({
    pages: z.int().describe("How many were checked"),
    findings: z
      .array(
        z.object({
          rule: Rule.describe("The rule that is broken"),
          page: z.string().describe("The page's name"),
          line: z.int().describe("The line's number"),
          message: z.string().describe("What is wrong"),
          fixable: z.boolean().describe("It can be mended automatically"),
          fixed: z.boolean().describe("It was"),
        }),
      )
      .describe("What is wrong"),
    total: z.int().describe("How many findings in all"),
    fixed: z.int().describe("How many were mended"),
    batch: z.string().nullable().describe("For `undo`"),
  }),
  commands: [{ path: "page lint", args: ["page"], rename: { rules: "rule" }, example: "--fix" }],
  async run({ limit, ...scope }, context) {
    const { pages, findings, fixed } = await (await import("./lint.ts")).lintPages(context, scope);
    return {
      pages,
      findings: findings.slice(0, limit),
      total: findings.length,
      fixed,
      batch: fixed ? context.batch.id : null,
    };
  },
  render: ({ pages, findings, total, fixed, batch }) =>
    [
      ...findings.map((one) =>
        oneLine(
          `${one.page}:${one.line} ${one.rule}: ${one.message} ${one.fixed ? "(fixed)" : one.fixable ? "(--fix mends it)" : ""}`,
        ),
      ),
      `${plural(total, "finding")} in ${plural(pages, "page")}.${batch ? ` Fixed ${fixed}. To undo: haima undo ${batch}` : ""}`,
    ].join("\n"),
});
