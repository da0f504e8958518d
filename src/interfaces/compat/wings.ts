import type { Category } from "../../base/text/classify.ts";
import { fold } from "../../base/text/fold.ts";
import type { Session } from "../client/tool.ts";
import { totals, wingOf } from "./memories.ts";

/** One hall of one room of one wing. */
export interface Hall {
  wing: string;
  room: string;
  hall: string;
  count: number;
  latest: string;
}

export function hallOf(category: Category): string {
  return category === "discovery" ? "hall_discoveries" : `hall_${category}s`;
}

/** Every hall, or those of a wing, which may be named by the end of a project's name. */
export async function listHalls({ call }: Session, wing?: string): Promise<Hall[]> {
  const halls = (await call("taxonomy", {})).groups.map(({ project, topic, category, count, latest }) => ({
    wing: wingOf({ project }),
    room: topic,
    hall: hallOf(category),
    count,
    latest,
  }));
  if (wing === undefined) return halls;
  const exact = halls.filter((hall) => fold(hall.wing) === fold(wing));
  return exact.length > 0 ? exact : halls.filter((hall) => fold(hall.wing).endsWith(`/${fold(wing)}`));
}

export function drawersBy(halls: Hall[], level: "wing" | "room"): Record<string, number> {
  return totals(
    halls,
    (hall) => hall[level],
    ({ count }) => count,
  );
}

export function roomsByWing(halls: Hall[]): Record<string, Record<string, number>> {
  const wings = Object.keys(drawersBy(halls, "wing"));
  return Object.fromEntries(
    wings.map((wing) => [
      wing,
      drawersBy(
        halls.filter((hall) => hall.wing === wing),
        "room",
      ),
    ]),
  );
}
