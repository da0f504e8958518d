import { HaimaError } from "../../base/errors.ts";
import { isRealDay, parseClock, type WallTime, zonedTime } from "../../text/time.ts";
import { digest, Gatherer, noMessages, type Skips } from "../conversation.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions } from "../source.ts";

type DateOrder = NonNullable<ReadOptions["dateOrder"]>;

/** A message as a phone writes it: no id, no zone, and a date in the phone's own order. */
export interface PhoneMessage {
  date: string;
  clock: string;
  speaker: string;
  text: string;
}

interface PhoneChat {
  app: "LINE" | "WhatsApp";
  title: string | undefined;
  messages: PhoneMessage[];
  /** Every date in the file, those of notices too. */
  dates: Set<string>;
  /** The order to assume when the dates allow several. */
  usualOrder?: DateOrder;
  skips: Skips;
}

/** Chats run forwards, so a stamp before the last message's of the same day was typed or pasted inside that message. */
export function runsBackwards(last: PhoneMessage, date: string, clock: string): boolean {
  const minuteOf = (text: string): number => {
    const { hour = Number.NaN, minute = 0 } = parseClock(text) ?? {};
    return hour * 60 + minute;
  };
  return date === last.date && minuteOf(clock) < minuteOf(last.clock);
}

/** Diaries and logs have stamps too, but their lines do not keep starting with the same few names. */
export function takeTurns(names: string[], lines: number): boolean {
  return names.length >= Math.max(1, lines * 0.85) && new Set(names).size <= Math.max(3, names.length / 2);
}

function dayIn(date: string, order: DateOrder): WallTime {
  const numbers = date.match(/\d+/g)?.map(Number) ?? [];
  const [year = 0, month = 0, day = 0] = [..."ymd"].map((field) => numbers[order.indexOf(field)]);
  return { year: year < 100 ? year + 2000 : year, month, day };
}

/** The orders in which every date is real and the chat runs forwards, best first. */
function possibleOrders(dates: string[]): DateOrder[] {
  const readings = (["dmy", "mdy", "ymd"] as const)
    .filter((order) => dates.every((date) => isRealDay(dayIn(date, order))))
    .map((order) => {
      const times = dates.map((date) => zonedTime(dayIn(date, order), "UTC"));
      const backwards = times.filter((time, index) => time < (times[index - 1] ?? time)).length;
      return { order, times, backwards, span: (times.at(-1) ?? 0) - (times[0] ?? 0) };
    })
    // A two-digit year comes first only where nothing else fits.
    .filter(({ order }, _, all) => order !== "ymd" || all.length === 1)
    .sort((a, b) => a.backwards - b.backwards || a.span - b.span);
  const [best] = readings;
  const rivals = readings.filter(
    (reading) => reading === best || (reading.backwards === best?.backwards && `${reading.times}` !== `${best.times}`),
  );
  return rivals.map(({ order }) => order);
}

function orderOf({ dates, usualOrder }: PhoneChat, options: ReadOptions): DateOrder {
  const all = [...dates];
  if (all.every((date) => /^\d{4}/.test(date))) return "ymd";
  if (options.dateOrder) return options.dateOrder;
  const orders = possibleOrders(all);
  const order = orders.length === 1 ? orders[0] : orders.find((candidate) => candidate === usualOrder);
  if (order) return order;
  const cause = orders.length > 1 ? "could be day first or month first" : "fit no one order of day, month and year";
  throw new HaimaError(
    "FILE_AMBIGUOUS",
    `Dates such as ${all[0]} ${cause}.`,
    "Mine it again with `--date-order dmy` or `--date-order mdy`.",
  );
}

export function* phoneChatRecords(chat: PhoneChat, options: ReadOptions): Iterable<SourceRecord> {
  if (chat.messages.length === 0) throw noMessages(`a ${chat.app} chat`);
  const order = orderOf(chat, options);
  // The first two speakers stay the same as the chat grows.
  const title = chat.title ?? [...new Set(chat.messages.map((message) => message.speaker))].slice(0, 2).join(", ");
  const key = `${chat.app.toLowerCase()}:${title}`;
  const gathered = new Gatherer({ key, title });
  const repeats = new Map<string, number>();
  let unreal: string | undefined;
  for (const { date, clock, speaker, text } of chat.messages) {
    const wall = { ...dayIn(date, order), ...parseClock(clock) };
    if (!isRealDay(wall)) unreal ??= date;
    // Made from the wall clock, so that mining it again from another zone adds no copy.
    const id = digest(`${zonedTime(wall, "UTC")}\n${speaker}\n${text}`);
    repeats.set(id, (repeats.get(id) ?? 0) + 1);
    const time = isRealDay(wall) ? zonedTime(wall, options.timeZone) : undefined;
    gathered.add({ key: `${key}:${id}:${repeats.get(id)}`, speaker, text, time });
    if (gathered.full) yield* gathered.flush();
  }
  yield* gathered.flush();
  yield* chat.skips.flush();
  if (unreal)
    yield { kind: "warning", message: `${unreal} is not a date in the order ${order}; its messages have no time.` };
}
