import { existsSync } from "node:fs";
import { listHeads } from "../../memory/memories/sql.ts";
import { allowedPath } from "../../outside/sources/walk.ts";
import type { Context } from "../../store/runtime/context.ts";
import { findRepository, type Repository } from "../../store/runtime/place.ts";

function readable({ caller }: Context, directory: unknown): Repository | undefined {
  const repository = typeof directory === "string" && existsSync(directory) ? findRepository(directory) : undefined;
  try {
    return repository && allowedPath(repository.root, caller.roots) ? repository : undefined;
  } catch {
    // A server does not look into a folder merely because a client names it.
    return undefined;
  }
}

/** The working tree that the caller is in, if it is this project's and on this machine. */
export function checkoutOf(context: Context, project: string | null | undefined): Repository | undefined {
  const { place } = context.caller;
  const repository = project ? readable(context, place.directory) : undefined;
  return place.project === project || repository?.project === project ? repository : undefined;
}

/** For someone who looks on from elsewhere: also the one where the project's last conversation took place. */
export async function lastCheckoutOf(context: Context, project: string): Promise<Repository | undefined> {
  const [last] = await listHeads(
    context.db,
    context.caller,
    { project, kinds: ["message"] },
    { order: "newest", limit: 1 },
  );
  const found = [last?.context?.directory, project].map((directory) => readable(context, directory));
  return checkoutOf(context, project) ?? found.find((repository) => repository?.project === project);
}
