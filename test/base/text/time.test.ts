import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dayOf, parseTime, zonedTime } from "../../../src/base/text/time.ts";

describe("parseTime", () => {
  it.each([
    1767596640,
    1767596640000,
    1767596640000000,
    "1767596640",
    "1767596640.000",
    "2026-01-05T07:04:00Z",
    "2026-01-05T07:04:00.000000+00:00",
    "2026-01-05T16:04+0900",
    "2026-01-05 15:04:00",
    "2026/1/5 15:04",
    "2026.01.05 3:04 p.m.",
    "2026年1月5日 下午3:04",
    "2026年1月5日(月) 午後3時4分",
    "２０２６／１／５　１５：０４",
    "2026. 1. 5. 오후 3:04",
    "Mon, 05 Jan 2026 07:04:00 GMT",
    "January 5th, 2026 at 3:04 PM",
    "20260105T070400Z",
  ])("reads %s", (value) => {
    expect(parseTime(value, "Asia/Taipei")).toBe(Date.UTC(2026, 0, 5, 7, 4));
  });

  it("keeps fractions of a second", () => {
    expect(parseTime(1767596640.25, "UTC")).toBe(1767596640250);
    expect(parseTime("2026-01-05 07:04:00,25", "UTC")).toBe(1767596640250);
  });

  it("reads a year-last date only when its order is plain", () => {
    expect(parseTime("25/12/2026", "UTC")).toBe(parseTime("12/25/2026", "UTC"));
    expect(parseTime("25/12/2026", "UTC")).toBe(Date.UTC(2026, 11, 25));
    expect(parseTime("01/02/2026", "UTC")).toBeUndefined();
  });

  it.each(["2026-02-30", "2026-02-30T00:00:00Z", "2026-13-01", "2026-01-05 25:00", "上週", "", "42", Number.NaN, 1e30])(
    "refuses %s",
    (value) => expect(parseTime(value, "UTC")).toBeUndefined(),
  );
});

describe("zones", () => {
  it("puts an evening in UTC on the next day in Taipei", () => {
    expect(dayOf(Date.parse("2026-03-01T17:30:00Z"), "Asia/Taipei")).toBe("2026-03-02");
  });

  it("handles the hours that summer time skips and repeats", () => {
    const at = (month, day, hour) =>
      new Date(zonedTime({ year: 2026, month, day, hour, minute: 30 }, "America/New_York")).toISOString();
    expect(at(3, 8, 2)).toBe("2026-03-08T07:30:00.000Z");
    expect(at(3, 8, 4)).toBe("2026-03-08T08:30:00.000Z");
    expect(at(11, 1, 1)).toBe("2026-11-01T05:30:00.000Z");
  });

  it("agrees with Intl on the day", () => {
    const timeZone = "America/Santiago";
    const format = new Intl.DateTimeFormat("sv-SE", { timeZone });
    fc.assert(
      fc.property(
        fc.integer({ min: 0, max: 2e9 }),
        (seconds) => dayOf(seconds * 1000, timeZone) === format.format(seconds * 1000),
      ),
      { seed: 1 },
    );
  });
});
