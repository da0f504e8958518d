// The examples that the user docs show. They are what a release promises to programs.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function blocksIn(root: string, languages: string): string[] {
  const guides = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
  const fence = new RegExp(`^\`\`\`(?:${languages})\n(.*?)^\`\`\``, "gms");
  return ["README.md", ...guides.map((name) => `docs/${name}`)].flatMap((page) =>
    [...readFileSync(join(root, page), "utf8").matchAll(fence)].map(([, block]) => block!),
  );
}

/** Each is a whole TypeScript module, in which `// prints: X` follows a line that prints X. */
export function documentedPrograms(root: string): string[] {
  return blocksIn(root, "ts").filter((block) => /from "haima[/"]/.test(block));
}

/** The words after `haima`, up to a comment, a pipe or a redirection. */
export function documentedCommands(root: string): string[] {
  const lines = blocksIn(root, "sh|console").flatMap((block) => block.replace(/\\\n\s*/g, "").split("\n"));
  const command = /^(?:\$ )?(?:\w+=\S+ )*haima ((?:"[^"]*"|'[^']*'|[^"'#|<>&;])+)/;
  return [...new Set(lines.flatMap((line) => command.exec(line)?.[1]?.trim() ?? []))];
}
