import { numeral } from "./docx-numerals.ts";
import { find, findAll, type XmlElement } from "./xml.ts";

const LEVELS = 9;
const MOST_STYLE_ANCESTORS = 20;

function attribute(element: XmlElement | undefined, name: string): string | undefined {
  return Object.entries(element?.attributes ?? {}).find(([key]) => key.endsWith(`:${name}`))?.[1];
}

const setting = (element: XmlElement | undefined, name: string): string | undefined =>
  attribute(find(element, name), "val");
const byId = (elements: XmlElement[], name: string): Map<string | undefined, XmlElement> =>
  new Map(elements.map((element) => [attribute(element, name), element]));

interface List {
  levels: (XmlElement | undefined)[];
  /** Shared by all lists of one definition, which go on from each other. */
  counts: (number | undefined)[];
  /** Where this list starts a level afresh, until it has done so. */
  restarts: Map<number, number>;
}

/** Word stores no numbers, only the rules by which it counts paragraphs as it shows them. */
export class Numbering {
  readonly #styles: Map<string | undefined, XmlElement>;
  readonly #lists = new Map<string | undefined, List>();

  constructor(numbering: XmlElement | undefined, styles: XmlElement | undefined) {
    this.#styles = byId(findAll(styles, "style"), "styleId");
    const definitions = byId(findAll(numbering, "abstractNum"), "abstractNumId");
    const linked = new Map([...definitions.values()].map((one) => [setting(one, "styleLink"), one]));
    const counts = new Map<XmlElement | undefined, List["counts"]>();
    for (const [id, list] of byId(findAll(numbering, "num"), "numId")) {
      const named = definitions.get(setting(list, "abstractNumId"));
      const link = setting(named, "numStyleLink");
      const definition = link ? linked.get(link) : named;
      const levels = byId([...findAll(definition, "lvl"), ...findAll(list, "lvl")], "ilvl");
      const restarts = findAll(list, "lvlOverride").flatMap((override): [number, number][] => {
        const start = setting(override, "startOverride");
        return start ? [[Number(attribute(override, "ilvl")), Number(start)]] : [];
      });
      if (!counts.has(definition)) counts.set(definition, []);
      this.#lists.set(id, {
        levels: Array.from({ length: LEVELS }, (_, level) => levels.get(String(level))),
        counts: counts.get(definition)!,
        restarts: new Map(restarts),
      });
    }
  }

  /** A paragraph's own setting comes first, then that of its style, then of the style's ancestors. */
  #placeOf(properties: XmlElement): { list: List; depth: number } | undefined {
    const chain = [properties];
    for (let id = setting(properties, "pStyle"); this.#styles.has(id) && chain.length < MOST_STYLE_ANCESTORS; ) {
      chain.push(this.#styles.get(id)!);
      id = setting(chain.at(-1), "basedOn");
    }
    const first = (name: string): string | undefined => chain.map((one) => setting(one, name)).find(Boolean);
    const list = this.#lists.get(first("numId") ?? "");
    const styled = chain
      .slice(1)
      .map(
        (style) => list?.levels.findIndex((level) => setting(level, "pStyle") === attribute(style, "styleId")) ?? -1,
      );
    const depth = Number(setting(properties, "ilvl") ?? styled.find((at) => at >= 0) ?? first("ilvl") ?? 0);
    return list?.levels[depth] && { list, depth };
  }

  /** Counts the next paragraph, and gives its label, such as `2.1` or `第三條`. Undefined for a bullet or for none. */
  next(properties: XmlElement): string | undefined {
    const place = this.#placeOf(properties);
    if (!place) return undefined;
    const {
      list: { levels, counts, restarts },
      depth,
    } = place;
    const startOf = (at: number): number => restarts.get(at) ?? (Number(setting(levels[at], "start") ?? 0) || 0);
    for (let at = 0; at < depth; at++) counts[at] ??= startOf(at);
    counts[depth] = restarts.has(depth) || counts[depth] === undefined ? startOf(depth) : counts[depth] + 1;
    restarts.delete(depth);
    for (let at = depth + 1; at < LEVELS; at++)
      if (depth < Number(setting(levels[at], "lvlRestart") ?? LEVELS)) counts[at] = undefined;
    const level = levels[depth];
    if (setting(level, "numFmt") === "bullet") return undefined;
    const isLegal = find(level, "isLgl") && !["0", "false"].includes(setting(level, "isLgl") ?? "");
    return (setting(level, "lvlText") ?? "").slice(0, 200).replace(/%([1-9])/g, (_, place: string) => {
      const at = Number(place) - 1;
      const format = setting(levels[at], "numFmt") ?? "";
      return numeral(isLegal && format !== "decimalZero" ? "decimal" : format, counts[at] ?? startOf(at));
    });
  }
}
