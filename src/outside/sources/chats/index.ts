import type { Source } from "../source.ts";
import { chatgpt } from "./chatgpt.ts";
import { claude } from "./claude.ts";
import { deepseek } from "./deepseek.ts";
import { dialogue } from "./dialogue.ts";
import { discordJson, discordTable, discordText } from "./discord.ts";
import { exportExtras } from "./export-extras.ts";
import { feishu } from "./feishu.ts";
import { geminiHtml, geminiJson } from "./gemini.ts";
import { kakaotalk, kakaotalkTable } from "./kakaotalk.ts";
import { line } from "./line.ts";
import { jsonMessages } from "./messages.ts";
import { qqJson, qqText } from "./qq.ts";
import { savedSession } from "./saved-sessions.ts";
import { slack } from "./slack.ts";
import { telegram } from "./telegram.ts";
import { telegramHtml } from "./telegram-html.ts";
import { wechatJson, wechatTable, wechatText } from "./wechat.ts";
import { whatsapp } from "./whatsapp.ts";

/** Those that know a file by a mark of its own come before those that go by its shape. */
export const chatSources: Source[] = [
  exportExtras,
  deepseek,
  chatgpt,
  claude,
  geminiJson,
  geminiHtml,
  savedSession,
  slack,
  telegram,
  telegramHtml,
  discordJson,
  discordTable,
  discordText,
  feishu,
  wechatJson,
  wechatTable,
  qqJson,
  kakaotalkTable,
  kakaotalk,
  line,
  whatsapp,
  qqText,
  wechatText,
  jsonMessages,
  dialogue,
];
