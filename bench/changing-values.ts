import { seeded } from "./measure.ts";

export interface Note {
  text: string;
  time: string;
}

export interface Probe {
  kind: "now" | "march";
  query: string;
  answer: string;
}

type Template = (owner: string, attribute: string, value: number) => string;

interface Language {
  owners: string[];
  attributes: string[];
  statements: Template[];
  chatter: Template[];
  now: Template[];
  march: Template[];
}

export const LANGUAGES: Record<string, Language> = {
  en: {
    owners: ["Kiln", "Heron", "Juniper", "Basalt", "Marlin", "Quartz", "Tundra", "Willow"],
    attributes: ["port", "monthly budget", "request timeout", "request limit", "team size"],
    statements: [
      (o, a, v) => `The ${a} of ${o} is ${v}.`,
      (o, a, v) => `${o}'s ${a} is now ${v}.`,
      (o, a, v) => `After a long review with the operations group we changed the ${a} for ${o} to ${v}.`,
      (o, a, v) => `Update on ${o}: ${a} set to ${v}, as agreed at the planning meeting.`,
    ],
    chatter: [
      (o) => `The ${o} retrospective is now on Fridays.`,
      (_, a) => `Someone asked how a ${a} is usually chosen.`,
    ],
    now: [
      (o, a) => `What is the ${a} of ${o} now?`,
      (o, a) => `What's ${o}'s current ${a}?`,
      (o, a) => `latest ${o} ${a}`,
    ],
    march: [(o, a) => `What was the ${a} of ${o} in March?`, (o, a) => `In March, what ${a} did ${o} have?`],
  },
  zh: {
    owners: ["青鳥", "白鷺", "玉山", "長風", "海棠", "北辰", "青松", "雲杉"],
    attributes: ["埠號", "每月預算", "請求逾時", "請求上限", "團隊人數"],
    statements: [
      (o, a, v) => `${o}的${a}是 ${v}。`,
      (o, a, v) => `${o}的${a}現在是 ${v}。`,
      (o, a, v) => `和維運小組討論很久以後，我們把${o}那邊的${a}改成 ${v}。`,
      (o, a, v) => `${o}近況：照規劃會議的結論，${a}調整為 ${v}。`,
    ],
    chatter: [(o) => `${o}的回顧會現在改到下午。`, (_, a) => `有人問${a}通常怎麼決定。`],
    now: [(o, a) => `${o}的${a}現在是多少？`, (o, a) => `目前${o}的${a}是什麼？`, (o, a) => `${o}最新的${a}`],
    march: [(o, a) => `${o}的${a}在三月是多少？`, (o, a) => `3月的時候${o}的${a}是什麼？`],
  },
};

/** A moment after the last note. */
export const TODAY = Date.parse("2025-11-15T12:00:00Z");

/** Values that change over time, among notes about their neighbours. */
export function changingValues(language: Language, seed: number): { notes: Note[]; probes: Probe[] } {
  const random = seeded(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const pick = <Item>(items: Item[]): Item => items[below(items.length)]!;
  const timeIn = (month: number): string => new Date(Date.UTC(2025, month - 1, 1 + below(28), below(24))).toISOString();
  const notes: Note[] = [];
  const probes: Probe[] = [];
  let value = 4_000;
  for (const owner of language.owners) {
    for (const attribute of language.attributes) {
      // A value may go through March unchanged, and may have had its last change long ago.
      const months = [1, pick([2, 3, 3, 3]), ...[4, 6, 8, 10].filter(() => below(2) === 0)];
      const versions = months.map((month) => ({
        text: pick(language.statements)(owner, attribute, ++value),
        time: timeIn(month),
      }));
      notes.push(...versions, { text: pick(language.chatter)(owner, attribute, 0), time: timeIn(pick([3, 10])) });
      probes.push(
        { kind: "now", query: pick(language.now)(owner, attribute, 0), answer: versions.at(-1)!.text },
        { kind: "march", query: pick(language.march)(owner, attribute, 0), answer: versions[1]!.text },
      );
    }
  }
  // Stored out of order, so that only a note's own time can tell which is newest.
  const shuffled = notes.map((note) => ({ note, place: below(1e9) })).sort((a, b) => a.place - b.place);
  return { notes: shuffled.map(({ note }) => note), probes };
}
