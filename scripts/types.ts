// Writes the package's types. The operations' are spelt out from their definitions, since an inferred type has no comments.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";
import * as z from "zod";
import { METHODS } from "../src/interfaces/api/tables/operations.ts";
import { publicOperations } from "../src/interfaces/app/operations.ts";
import { Settings } from "../src/store/settings/settings.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const TARGET = "dist/api/types";
const ENTRIES = ["src/index.ts", "src/client.ts", "src/ai-sdk.ts"];
const SPELT_OUT = "src/interfaces/api/operation-types.ts";

function comment(text: string | undefined, indent: string): string {
  return text ? `${indent}/** ${text.replaceAll("*/", "*\\/")} */\n` : "";
}

function fieldOf(name: string, schema: Schema, isRequired: boolean, indent: string): string {
  const described = schema.description ?? schema.anyOf?.[0]?.description;
  const fallback = typeof schema.default === "object" ? undefined : JSON.stringify(schema.default);
  const text = [described, fallback && `Default: ${fallback}`].filter(Boolean).join(". ");
  const key = /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
  return `${comment(text, indent)}${indent}${key}${isRequired ? "" : "?"}: ${typeOf(schema, indent)};\n`;
}

function typeOf(schema: Schema | boolean | undefined, indent: string): string {
  if (typeof schema !== "object") return "unknown";
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const types: unknown = schema.type;
  const options = schema.anyOf ?? schema.oneOf ?? (Array.isArray(types) && types.map((type) => ({ ...schema, type })));
  if (options) return options.map((option) => typeOf(option, indent)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((item) => typeOf(item, indent)).join(", ")}]`;
  if (schema.type === "array") return `Array<${typeOf(schema.items as Schema, indent)}>`;
  if (schema.type !== "object") return schema.type === "integer" ? "number" : (schema.type ?? "unknown");
  if (!schema.properties) return `Record<string, ${typeOf(schema.additionalProperties, indent)}>`;
  const fields = Object.entries(schema.properties).map(([name, field]) =>
    fieldOf(name, field as Schema, schema.required?.includes(name) ?? false, `${indent}  `),
  );
  return `{\n${fields.join("")}${indent}}`;
}

function spell(schema: z.ZodType, io: "input" | "output"): string {
  return typeOf(z.toJSONSchema(schema, { io, unrepresentable: "any" }) as Schema, "");
}

function operationTypes(): string {
  const operations = publicOperations().map(([name, operation]) => {
    const method = METHODS[name]!;
    return { name, method, type: method[0]!.toUpperCase() + method.slice(1), ...operation };
  });
  const members = (line: (operation: (typeof operations)[number]) => string): string =>
    operations.map((operation) => `${comment(operation.summary, "  ")}  ${line(operation)};\n`).join("");
  return `import type { CallOptions } from "./call-options.js";
export type SettingsInput = ${spell(Settings, "input")};
import type { Warnings } from "../../store/records/notice.js";
${operations.map(({ type, input, output }) => `type ${type}Input = ${spell(input, "input")};\ntype ${type}Output = (${spell(output, "output")}) & Warnings;`).join("\n")}
interface Operations {\n${members(({ name, type }) => `${name}: [${type}Input, ${type}Output]`)}}
/** The name of an operation, as in \`POST /v1/<operation>\`. */
export type OperationName = keyof Operations;
/** What an operation takes. */
export type InputOf<Name extends OperationName> = Operations[Name][0];
/** What an operation gives. */
export type OutputOf<Name extends OperationName> = Operations[Name][1];
export interface Methods {\n${members(({ method, type, input }) => `${method}(input${input.safeParse({}).success ? "?" : ""}: ${type}Input, options?: CallOptions): Promise<${type}Output>`)}}
`;
}

function declarationsOf(path: string): string {
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(path, "utf8"), {
    fileName: path,
    reportDiagnostics: true,
    compilerOptions: { target: ts.ScriptTarget.ESNext },
  });
  if (diagnostics.length > 0)
    throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(diagnostics[0]!.messageText, "\n")}`);
  return outputText.replace(/(from "\.[^"]+)\.ts"/g, '$1.js"');
}

const paths = new Set(ENTRIES);
for (const path of paths) {
  const text = path === SPELT_OUT ? operationTypes() : declarationsOf(path);
  for (const [, imported] of text.matchAll(/from "(\.[^"]+)\.js"/g))
    paths.add(join(dirname(path), `${imported}.ts`).replaceAll("\\", "/"));
  const target = join(TARGET, relative("src", path).replace(/\.ts$/, ".d.ts"));
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, `/// <reference lib="esnext.disposable" />\n${text}`);
}
writeFileSync(join(TARGET, "package.json"), '{ "type": "module" }\n');
