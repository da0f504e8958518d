import { expect, it } from "vitest";
import { folder } from "../../support/folders.ts";
import { ENGINES } from "../../support/legs.ts";

const chat = (friend, ...more) =>
  [`15:05 - ${friend}: kayaks are booked`, "15:06 - Me: ok", "15:06 - Me: ok", ...more]
    .map((line) => `14/03/2025, ${line}\n`)
    .join("");

it.each(ENGINES)("a chat exported again under another name adds only its new messages, on $name", async (leg) => {
  const memory = await (await leg.create()).open();
  const mine = (files) => memory.ingest({ paths: [folder(files)] });
  const first = {
    "WhatsApp Chat with Amy.txt": chat("Amy"),
    "WhatsApp Chat with Trip.txt": chat("Amy", "15:07 - Amy: at nine"),
  };
  expect(await mine(first)).toMatchObject({ added: 4, unchanged: 3 });
  const renamed = {
    "WhatsApp Chat with Amy Chen.txt": chat("Amy Chen", "15:07 - Amy Chen: at nine", "15:08 - Me: see you"),
  };
  expect(await mine(renamed)).toMatchObject({ added: 1, unchanged: 4, superseded: 0 });
  expect((await mine(renamed)).added).toBe(0);
  expect((await memory.search({ query: "see you", chat: "Amy" })).results[0].text).toContain("see you");
  // The same words sent to someone else in the same minute are another chat.
  const other = "14/03/2025, 15:06 - Me: ok\n14/03/2025, 15:06 - Me: ok\n14/03/2025, 15:09 - Bob: fine\n";
  expect((await mine({ "WhatsApp Chat with Bob.txt": other })).added).toBe(3);
});
