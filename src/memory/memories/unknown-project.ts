import { say } from "../../base/locale/say.ts";
import { cutLabel } from "../../base/text/shorten.ts";
import type { Context } from "../../store/runtime/context.ts";
import { holdsAny } from "./sql.ts";

/** What to say when a read finds nothing because the project that it names holds nothing. */
export async function unknownProject(context: Context, project: string | undefined): Promise<string | undefined> {
  if (project === undefined || (await holdsAny(context, { project }))) return undefined;
  return say`Nothing is stored in a project named ${JSON.stringify(cutLabel(project))}. \`browse\` lists the projects.`;
}
