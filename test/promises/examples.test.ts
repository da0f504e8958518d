import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import ts from "typescript";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { documentedCommands, documentedPrograms } from "../../scripts/examples.ts";
import { refusalsOf } from "../support/command-line.ts";
import { writeFiles } from "../support/folders.ts";
import { startTestServer } from "../support/http.ts";
import { CLI, startNode } from "../support/processes.ts";
import { freshEnvironment } from "../support/store.ts";

const CHECKOUT = dirname(dirname(CLI));
const RELEASES = join(CHECKOUT, "test/fixtures/releases");
const released = readdirSync(RELEASES).map((version) =>
  JSON.parse(readFileSync(join(RELEASES, version, "examples.json"), "utf8")),
);

it("accepts every command that the docs show, or that a release's docs showed", async () => {
  const commands = new Set([...documentedCommands(CHECKOUT), ...released.flatMap((release) => release.commands)]);
  expect(commands.size).toBeGreaterThan(50);
  expect(await refusalsOf(commands)).toEqual([]);
});

describe("a program from the docs, or from a release's docs", () => {
  const programs = [...new Set([...documentedPrograms(CHECKOUT), ...released.flatMap((release) => release.programs)])];
  // A folder in which the tarball is installed, or else one with links to the checkout.
  const installed = process.env.HAIMA_TEST_PROJECT;
  const project = mkdtempSync(join(installed ?? tmpdir(), "haima-"));
  let faults = [];
  afterAll(() => rmSync(project, { recursive: true }));

  beforeAll(() => {
    mkdirSync(join(project, "node_modules"));
    if (!installed) {
      symlinkSync(CHECKOUT, join(project, "node_modules/haima"), "junction");
      for (const name of ["ai", "langchain", "@langchain", "@types", "zod"])
        symlinkSync(join(CHECKOUT, "node_modules", name), join(project, "node_modules", name), "junction");
    }
    const sources = Object.fromEntries(programs.map((program, at) => [`${at}.ts`, program]));
    writeFiles(project, {
      ...sources,
      "package.json": '{ "type": "module" }',
      "model.d.ts": `export const model: Parameters<typeof import("ai").wrapLanguageModel>[0]["model"];
        export const chatModel: import("@langchain/core/language_models/chat_models").BaseChatModel;`,
    });
    const entryPoints = [join(import.meta.dirname, "models.js")];
    buildSync({ entryPoints, outfile: join(project, "model.js"), bundle: true, packages: "external", format: "esm" });
    const options = { strict: true, skipLibCheck: true, module: "nodenext", target: "es2023", types: ["node"] };
    const config = ts.parseJsonConfigFileContent(
      { compilerOptions: options },
      ts.sys,
      project,
      {},
      join(project, "tsconfig.json"),
    );
    const compiled = ts.createProgram(config.fileNames, config.options);
    compiled.emit();
    faults = ts
      .getPreEmitDiagnostics(compiled)
      .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
  });

  it("passes the type checker in strict mode", () => {
    expect(programs.length).toBeGreaterThan(5);
    expect(faults).toEqual([]);
  });

  it.each([...programs.keys()])("prints what it says that it prints: number %i", async (at) => {
    const server = programs[at].includes("SERVER_URL") ? await startTestServer() : undefined;
    const env = freshEnvironment(server && { SERVER_URL: server.url, SERVER_TOKEN: await server.token("shop") });
    const { code, stdout, stderr } = await startNode(env, [join(project, `${at}.js`)]).finished;
    expect(code, stderr).toBe(0);
    const expected = [...programs[at].matchAll(/\/\/ prints: (.*)/g)].map(([, text]) => text.replaceAll(".", "\\."));
    expect(stdout, stderr).toMatch(new RegExp(expected.join(".*\\n.*"), "s"));
  });
});
