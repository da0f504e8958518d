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
    pages: z.int(),
    findings: z.array(
      z.object({
        rule: Rule,
        page: z.string(),
        line: z.int(),
        message: z.string(),
        fixable: z.boolean(),
        fixed: z.boolean(),
      }),
    ),
    total: z.int(),
    fixed: z.int(),
    batch: z.string().nullable(),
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
