import type { Source } from "../source.ts";
import { chatgpt } from "./chatgpt.ts";
import { claude } from "./claude.ts";
import { dialogue } from "./dialogue.ts";
import { exportExtras } from "./extras.ts";
import { line } from "./line.ts";
import { jsonMessages } from "./messages.ts";
import { slack } from "./slack.ts";
import { telegram } from "./telegram.ts";
import { whatsapp } from "./whatsapp.ts";

export const chatSources: Source[] = [
  exportExtras,
  chatgpt,
  claude,
  slack,
  telegram,
  line,
  whatsapp,
  jsonMessages,
  dialogue,
];
