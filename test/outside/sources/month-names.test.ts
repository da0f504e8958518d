import { describe, expect, it } from "vitest";
import { parseTime } from "../../../src/base/text/time.ts";
import { jsonLines } from "../../support/folders.ts";
import { read } from "./conversations.ts";

const LANGUAGES = "de fr es pt it nl ca sv da fi pl cs hr hu ro el tr ru uk id vi th hi he lt".split(" ");

describe("a month's name in another language", () => {
  it.each(LANGUAGES)("is read as a phone in %s writes it", (language) => {
    for (const dateStyle of ["long", "full"])
      for (let month = 0; month < 12; month++) {
        const time = Date.UTC(2025, month, 14, 15, 4);
        const date = new Intl.DateTimeFormat(language, { dateStyle, timeZone: "UTC" }).format(time);
        expect([date, parseTime(`${date} 15:04`, "UTC")]).toEqual([date, time]);
      }
  });

  const two = (line) => [line("Ana", 4), line("Bo", 5), line("Ana", 6), line("Bo", 7)].join("");
  it.each([
    ["WhatsApp Chat.txt", two((name, n) => `14 déc. 2025 à 15:0${n} - ${name}: Salut\n`)],
    ["WhatsApp Chat.txt", two((name, n) => `14\u00a0déc.\u00a02025 à 15:0${n} - ${name}: Salut\n`.normalize("NFD"))],
    ["_chat.txt", two((name, n) => `[14. Dez. 2025, 15:0${n}:00] ${name}: Hallo\n`)],
    ["WhatsApp Chat.txt", two((name, n) => `14 дек. 2025 г., 15:0${n} - ${name}: Привет\n`)],
    [
      "line.txt",
      `[LINE] Historial de chat con Bo\n\ndom, 14 dic 2025\n${two((name, n) => `15:0${n}\t${name}\tHola\n`)}`,
    ],
    ["talk.txt", two((name, n) => `[14 de diciembre de 2025 15:0${n}] ${name}: Hola\n`)],
    [
      "chat.jsonl",
      two((role, n) => jsonLines({ role, content: "Salut", timestamp: `dimanche 14 décembre 2025 à 15h0${n}` })),
    ],
  ])("dates the messages of %s (%#)", async (name, content) => {
    const { times } = await read(name, content, { timeZone: "UTC" });
    expect(times).toEqual([4, 5, 6, 7].map((n) => `2025-12-14T15:0${n}:00`));
  });

  it.each(["14 kilns 2025", "31 février 2025", "14 mars 2025 25:00"])("is not seen in %s", (text) => {
    expect(parseTime(text, "UTC")).toBeUndefined();
  });
});
