import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readPath } from "./conversations.ts";

export const casePath = (name) => fileURLToPath(new URL(`../../fixtures/files/${name}`, import.meta.url));
export const caseText = (name) => readFileSync(casePath(name), "utf8").replace(/^\ufeff/, "");
export const readCase = (name) => readPath(casePath(name), { timeZone: "UTC" });

/** Each message as `15:05 A: text`, with its date unless that is 2025-03-14. */
export const timeline = ({ said, times }) =>
  said.map((line, at) => `${times[at]?.replace("2025-03-14T", "").replace(/:00$/, "") ?? "-"} ${line}`);
