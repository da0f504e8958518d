import type { JSX } from "preact";
import { t } from "../../language.ts";
import { More } from "../../parts/basics.tsx";
import { useLimit } from "../../parts/fields.tsx";
import { entityHref, type Fact } from "./fact.tsx";

const NEIGHBOURS = 16;
const MOST_BEYOND = 2;
const ROW = 46;
const WIDTH = 1_060;
const NODE_WIDTH = 124;
const STEP = 232;

interface Branch {
  id: string;
  name: string;
  /** Those that join it to the entity nearer the centre. */
  facts: Fact[];
  beyond: Branch[];
}

function branchesOf(facts: Fact[], hop: number, from: (fact: Fact) => boolean): Branch[] {
  const branches = new Map<string, Branch>();
  for (const fact of facts.filter((each) => each.hop === hop && from(each))) {
    const [id, name] = fact.direction === "outgoing" ? [fact.object_id, fact.object] : [fact.subject_id, fact.subject];
    branches.set(id, { id, name, facts: [...(branches.get(id)?.facts ?? []), fact], beyond: [] });
  }
  // By name, so that an entity keeps its place as the date moves.
  return [...branches.values()].sort((a, b) => a.name.localeCompare(b.name));
}

/** Those that say most of the entity: by what has one value, such as its owner, then by the rarer predicate. */
function mostTelling(branches: Branch[], limit: number): Branch[] {
  const alike = Map.groupBy(
    branches.flatMap(({ facts }) => facts),
    ({ predicate }) => predicate,
  );
  const weightOf = ({ facts }: Branch): number =>
    Math.max(
      ...facts.map(
        ({ predicate, single, importance }) => ((single ? 2 : 1) + importance) / alike.get(predicate)!.length,
      ),
    );
  const kept = new Set(branches.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, limit));
  return branches.filter((branch) => kept.has(branch));
}

/** Cut to a width in half-width characters. */
function clipped(text: string, room: number): string {
  let used = 0;
  const kept = [...text].filter((char) => {
    used += char > "\u2e7f" ? 1.85 : char.toLowerCase() === char ? 1 : 1.25;
    return used <= room;
  });
  return kept.length < [...text].length ? `${kept.slice(0, -1).join("")}…` : text;
}

function Node({ name, x, y, hop }: { name: string; x: number; y: number; hop: number }): JSX.Element {
  return (
    <a href={entityHref(name)} class={`node hop-${hop}`} aria-label={name}>
      <title>{name}</title>
      <rect x={x - NODE_WIDTH / 2} y={y - 16} width={NODE_WIDTH} height="32" rx="16" />
      <text x={x} y={y}>
        {clipped(name, 16)}
      </text>
    </a>
  );
}

function rowsOf(branches: Branch[]): number {
  return branches.reduce((rows, { beyond }) => rows + Math.max(1, beyond.length), 0);
}

/** Branches fan out to one side of the node at `x` and `y`, each in rows of its own, so no two labels can meet. */
function Fan({
  branches,
  x,
  y,
  side,
  hop,
}: {
  branches: Branch[];
  x: number;
  y: number;
  side: number;
  hop: number;
}): JSX.Element {
  const [start, end] = [x + (side * NODE_WIDTH) / 2, x + side * (STEP - NODE_WIDTH / 2)];
  const bend = start + side * 30;
  return (
    <>
      {branches.map((branch, at) => {
        const row = y + ROW * (rowsOf(branches.slice(0, at)) + rowsOf([branch]) / 2 - rowsOf(branches) / 2);
        const label = [...new Set(branch.facts.map(({ predicate }) => predicate))].join(", ");
        const arrow = (direction: Fact["direction"], tip: number, way: number): JSX.Element | false =>
          branch.facts.some((fact) => fact.direction === direction) && (
            <path class="arrow" d={`M${tip} ${row}l${-way * 8} -4v8z`} />
          );
        return (
          <g key={branch.id}>
            <path
              class="edge"
              d={`M${start} ${y}C${bend - side * 8} ${y} ${start + side * 8} ${row} ${bend} ${row}H${end}`}
            />
            {arrow("outgoing", end, side)}
            {arrow("incoming", bend - side * 2, -side)}
            <text class="predicate" x={(bend + end - side * 10) / 2} y={row - 11}>
              <title>{label}</title>
              {clipped(label, 13)}
            </text>
            <Fan branches={branch.beyond} x={x + side * STEP} y={row} side={side} hop={hop + 1} />
            <Node name={branch.name} x={x + side * STEP} y={row} hop={hop} />
          </g>
        );
      })}
    </>
  );
}

/** The same branches for a narrow screen, where the drawing's text would be too small to read. */
function Listed({ branches }: { branches: Branch[] }): JSX.Element {
  return (
    <ul>
      {branches.map(({ id, name, facts, beyond }) => (
        <li key={id}>
          <span class="muted">
            {[
              ...new Set(
                facts.map(({ direction, predicate }) =>
                  direction === "outgoing" ? `${predicate} →` : `← ${predicate}`,
                ),
              ),
            ].join(", ")}
          </span>{" "}
          <a href={entityHref(name)}>{name}</a>
          <Listed branches={beyond} />
        </li>
      ))}
    </ul>
  );
}

/** An entity's neighbourhood, two steps deep. It is bounded, however large the graph. */
export function Graph({ entity, facts }: { entity: string; facts: Fact[] }): JSX.Element {
  const { limit, more } = useLimit(NEIGHBOURS, "drawn");
  const all = branchesOf(facts, 1, () => true);
  const sides: Branch[][] = [[], []];
  const drawn = mostTelling(all, limit);
  for (const branch of drawn) {
    const isFromIt = (fact: Fact): boolean =>
      (fact.direction === "outgoing" ? fact.subject_id : fact.object_id) === branch.id;
    branch.beyond = branchesOf(facts, 2, isFromIt).slice(0, MOST_BEYOND);
    sides[Number(rowsOf(sides[0]!) > rowsOf(sides[1]!))]!.push(branch);
  }
  const height = Math.max(5, ...sides.map(rowsOf)) * ROW + 12;

  return (
    <>
      <div class="graph">
        <div class="neighbours">
          <strong>{entity}</strong>
          <Listed branches={drawn} />
        </div>
        <svg
          viewBox={`${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}`}
          aria-label={t("The facts around {entity}", { entity })}
        >
          <Fan branches={sides[0]!} x={0} y={0} side={1} hop={1} />
          <Fan branches={sides[1]!} x={0} y={0} side={-1} hop={1} />
          <Node name={entity} x={0} y={0} hop={0} />
        </svg>
      </div>
      <p class="muted small centred">
        {all.length === 0 && t("No fact held on that date.")}
        {all.length > limit && t("Only {n} neighbours are drawn. The timeline lists every fact.", { n: limit })}
      </p>
      {all.length > limit && <More more={more} />}
    </>
  );
}
