import { memoryTable } from "../../memory/memories/table.ts";
import { exportedPage } from "../../store/records/export.ts";
import type { RecordKind } from "../../store/records/kind.ts";
import { HIDDEN } from "../../store/records/scope.ts";
import { REPLICA } from "../../store/records/visibility.ts";
import { predecessorsOf } from "../import-export/predecessors.ts";
import type { Line } from "./parcel.ts";
import { idOfLine } from "./parcel.ts";
import type { Outlet, Session } from "./session.ts";
import { scopeOf } from "./session.ts";
import { arrivedBySync, earliestMark, heldByTeam, inScopeAmong, privateAmong } from "./sql.ts";

export function isHidden({ type, state, text, forgotten }: Line): boolean {
  return type === "page" ? text === undefined || forgotten === true : HIDDEN.includes(state as string);
}

/** Those of these records that stand, and so may reach a team for the first time. */
export function standingAmong(outlet: Outlet, kind: RecordKind, ids: string[]): Promise<string[]> {
  const scope = scopeOf(outlet);
  return inScopeAmong(
    outlet.context.db,
    kind,
    { ...scope, share: scope.share && { ...scope.share, isTeam: false } },
    ids,
  );
}

/** Whose memory it is, and whether it is private, is each store's own affair. To a team, a change of that is one of state. */
function withoutOwnership(line: Line): Line {
  const { private: privacy = "", agent: _, ...clocks } = line.clocks as Record<string, string>;
  return { ...line, clocks: privacy > (clocks.state ?? "") ? { ...clocks, state: privacy } : clocks };
}

/**
 * Leaves out what a team never had and no longer stands: what was hidden or replaced, or rests on something that was.
 * The later versions of something that it has do leave, so that its history has no gap.
 */
export async function forTeam(outlet: Outlet, kind: RecordKind, lines: Line[]): Promise<Line[]> {
  const { context, folder } = outlet;
  if (!kind.isLogged || lines.length === 0) return lines;
  const ids = lines.map((line) => idOfLine(kind, line));
  const standing = new Set(kind.list ? ids : await standingAmong(outlet, kind, ids));
  // A fact that was replaced keeps its state. Since the sharing began, that is the project's history.
  const began = kind.name === "fact" ? ((await earliestMark(context.db, folder, "accepted")) ?? Infinity) : 0;
  const wasReplaced = ({ superseded_by, valid_to, updated_at }: Line): boolean =>
    Boolean(superseded_by) &&
    Date.parse(valid_to as string) <= context.now() &&
    Date.parse(updated_at as string) < began;
  const fallen = ids.filter((id, at) => !standing.has(id) || isHidden(lines[at]!) || wasReplaced(lines[at]!));
  const replaced = ids.filter((_, at) => lines[at]!.state === "superseded");
  const earlier = await predecessorsOf(context.db, kind, replaced);
  const held = await heldByTeam(context.db, folder, kind, [...fallen, ...[...earlier.values()].flat()]);
  const withheld = new Set(fallen.filter((id) => ![id, ...(earlier.get(id) ?? [])].some((one) => held.has(one))));
  const leaving = lines.filter((_, at) => !withheld.has(ids[at]!));
  return kind.name === "memory" ? leaving.map(withoutOwnership) : leaving;
}

/** Lines that withdraw a team's copies of those of these memories that were shared from here and are private now. */
export async function* retractions({ context, folder }: Session, ids: string[]): AsyncIterable<Line[]> {
  const { db } = context;
  const held = [...(await heldByTeam(db, folder, memoryTable, await privateAmong(db, ids)))];
  const others = await arrivedBySync(db, held);
  const targets = held.filter((id) => !others.has(id));
  for (let after: string | undefined = targets.length > 0 ? "" : undefined; after !== undefined; ) {
    const { records, last } = await exportedPage(context, memoryTable, { viewer: REPLICA, targets }, after);
    // The team has had the text. Nothing that was changed while it was private goes with it.
    yield records.map(({ id, kind, text, time, agent, origin, conversation, speaker, clocks }) => {
      const { state } = withoutOwnership({ type: "", clocks }).clocks as Record<string, string>;
      const rest = { id, kind, time, agent, origin, conversation, speaker, project: folder.project, text };
      return { type: memoryTable.type, ...rest, state: "withdrawn", clocks: { "*": "", state } };
    });
    after = last;
  }
}
