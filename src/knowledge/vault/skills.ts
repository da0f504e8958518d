import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { fold } from "../../base/text/fold.ts";
import { oneLine } from "../../base/text/inert.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { PERSON } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { PROPOSALS, SKILLS } from "./describe.ts";
import { type EditedPage, editPage } from "./edit.ts";
import { followVaults } from "./follow.ts";
import { property, propertyText, splitFrontMatter, withFrontMatter } from "./front-matter.ts";
import { partsOf, pathOf, withoutExtension } from "./names.ts";
import { OCEAN, type Page } from "./page.ts";
import { listPages, pageRows } from "./page-sql.ts";
import { ownership, plainText } from "./write.ts";

const DESCRIPTION_TOKENS = 40;

/** `NAME.md`, or a folder `NAME/` whose `SKILL.md` comes first. */
export interface Skill {
  name: string;
  description: string;
  /** It differs once any of its files does. */
  version: string;
  pages: [Page, ...Page[]];
}

function describeSkill({ text }: Page): string {
  const { properties, body } = splitFrontMatter(text);
  const opening = body.split("\n").find((line) => /^[^#<\s]/.test(line)) ?? "";
  return fitTokens(propertyText(property(properties, "description")) ?? oneLine(opening), DESCRIPTION_TOKENS);
}

export async function listSkills({ db, caller }: Context, type: "skill" | "proposal"): Promise<Skill[]> {
  const skills = new Map<string, Page[]>();
  const isProposal = type === "proposal";
  for (const page of await listPages(db, isProposal ? { ...caller, agent: PERSON } : caller, { types: [type] })) {
    if (isProposal)
      page.agent = propertyText(property(splitFrontMatter(page.text).properties, "proposed_by")) ?? PERSON;
    if (isProposal && caller.access !== "owner" && page.agent !== caller.agent) continue;
    const name = withoutExtension(page.path.split("/")[2]!);
    const others = skills.get(name) ?? [];
    skills.set(name, /\/skill\.md$/i.test(page.path) ? [page, ...others] : [...others, page]);
  }
  return [...skills].map(([name, pages]) => ({
    name,
    description: describeSkill(pages[0]!),
    version: derivedId("v", ...pages.flatMap(({ path, text }) => [path, text])),
    pages: pages as Skill["pages"],
  }));
}

export async function requireSkill(context: Context, type: "skill" | "proposal", name: string): Promise<Skill> {
  const skills = await listSkills(context, type);
  const skill =
    skills.find((one) => one.name === name) ??
    skills.find((one) => [one.name, one.pages[0].title ?? ""].some((own) => fold(own) === fold(name)));
  if (skill) return skill;
  const what = type === "skill" ? "approved" : "proposed";
  throw new HaimaError("NOT_FOUND", say`No ${what} skill is named "${name}".`, say`\`browse ${type}s\` lists them.`);
}

/** An agent may revise its own proposal until a person has decided on it. */
export async function proposeSkill(context: Context, name: string, text: string): Promise<EditedPage> {
  const { caller } = context;
  await followVaults(context);
  const title = partsOf(await plainText(name)).join("/");
  const path = `${PROPOSALS}/${pathOf([title])}`;
  const proposed = (await listSkills(context, "proposal")).flatMap(({ pages }) => pages);
  const own = proposed.some((page) => page.path === path && page.agent === caller.agent);
  const { properties, body } = splitFrontMatter(await plainText(text));
  const project = caller.projects ? await projectToWrite(context, undefined) : null;
  const proposal = withFrontMatter(
    ownership(context, { ...properties, title, proposed_by: caller.agent }, project),
    body,
  );
  return editPage(context, {
    vault: OCEAN,
    path,
    start: "",
    rewrite: { how: own ? "replace" : "create", text: proposal },
  });
}

/** With `version`, only if the proposal is still the one that the person read. It replaces a skill of the same name. */
export async function decideSkill(
  context: Context,
  name: string,
  approves: boolean,
  version?: string,
): Promise<EditedPage> {
  await followVaults(context);
  const proposal = await requireSkill(context, "proposal", name);
  // The id of its first file stands for the whole only where there is no other.
  if (version && version !== proposal.version && (version !== proposal.pages[0].id || proposal.pages.length > 1))
    throw new HaimaError("CONFLICT", say`The proposal "${name}" has changed since.`, "Read it again.");
  const rows = await pageRows(context.db, { memories: proposal.pages.map(({ id }) => id) });
  const replaced = approves
    ? (await listSkills(context, "skill")).find((skill) => skill.name === proposal.name)
    : undefined;
  const edited: EditedPage[] = [];
  for (const { path } of (approves ? replaced : proposal)?.pages ?? [])
    edited.push(await editPage(context, { vault: OCEAN, path, rewrite: { how: "delete" } }));
  if (!approves) return edited[0]!;
  for (const { path: from } of proposal.pages.toReversed()) {
    const path = SKILLS + from.slice(PROPOSALS.length);
    // An agent may rewrite it at this very moment.
    const expects = rows.find((row) => row.path === from && row.stamp)?.digest ?? "";
    edited.push(await editPage(context, { vault: OCEAN, path, from, expects, rewrite: { how: "keep" } }));
  }
  return edited.at(-1)!;
}
