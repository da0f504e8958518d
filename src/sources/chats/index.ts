import type { Source } from "../source.ts";
import { dialogue } from "./dialogue.ts";
import { jsonMessages } from "./messages.ts";

export const chatSources: Source[] = [jsonMessages, dialogue];
