import { basename } from "node:path";
import { neighbour } from "../sibling-files.ts";
import type { Source } from "../source.ts";

/** Each export's side files, and the files that show a folder to be that export. */
const EXTRAS: [RegExp, string[]][] = [
  [
    /^(?:chat\.html|(?:users?|user_settings|message_feedback|model_comparisons|shared_conversations|export_manifest)\.json)$/,
    ["conversations.json", "conversations-000.json"],
  ],
  [
    /^(?:users|org_users|groups|dms|mpims|integration_logs|canvases|file_conversations|huddle_transcripts|lists)\.json$/,
    ["channels.json"],
  ],
  [/^channels\.json$/, ["users.json", "org_users.json"]],
];
/** Slack's lists have names that any project might use, so their contents must look like Slack's too. */
const SLACK_LIST = /^\s*\[\s*\]\s*$|"(?:id|user_id)"\s*:\s*"[UWCGDF][A-Z\d]+"/;

/** Account details, member lists and a second copy of every chat as HTML: not things to remember. */
export const exportExtras: Source = {
  name: "export extras",
  recognises: (file) =>
    EXTRAS.some(
      ([names, signs], index) =>
        names.test(basename(file.path)) &&
        signs.some((sign) => neighbour(file, sign)) &&
        (index === 0 || SLACK_LIST.test(file.headText())),
    ),
  async *read() {
    yield { kind: "skipped", reason: "an export's side file" };
  },
};
