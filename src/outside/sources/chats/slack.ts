import { basename, dirname } from "node:path";
import { noMessages, Skips } from "../conversation.ts";
import { arrayOf, type JsonObject, objectOf, objectsOf, stringOf, timeOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { ConversationRecord, SourceRecord } from "../records.ts";
import { neighbour } from "../sibling-files.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { jsonHead } from "./conversation-list.ts";

const NOTICE =
  /^(?:tombstone|(?:channel|group)_(?:join|leave|archive|unarchive|name)|bot_(?:add|remove)|(?:un)?pinned_item)$/;
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };

/** Every day file needs the same lists, so the last of each is kept. */
const lists = new Map<string, { version: string; rows: Map<unknown, JsonObject> }>();

async function listOf(file: SourceFile, ...names: string[]): Promise<Map<unknown, JsonObject>> {
  for (const name of names) {
    const list = neighbour(file, `../${name}`) ?? neighbour(file, name);
    if (!list) continue;
    const kept = lists.get(name);
    if (kept?.version === list.version) return kept.rows;
    const rows = new Map(objectsOf(tryJson((await list.bytes()).toString())).map((row) => [row.id, row]));
    lists.set(name, { version: list.version, rows });
    return rows;
  }
  return new Map();
}

function nameOf(user: JsonObject | undefined): string | undefined {
  const profile = objectOf(user?.profile ?? user);
  return (
    stringOf(profile.real_name) ?? stringOf(user?.real_name) ?? stringOf(profile.display_name) ?? stringOf(user?.name)
  );
}

function textsIn(block: unknown): string[] {
  if (typeof block === "string") return [block];
  const { text, url, elements, fields } = objectOf(block);
  const inner = text ?? url;
  return [...(inner ? [inner] : []), ...arrayOf(elements), ...arrayOf(fields)].flatMap(textsIn);
}

function slackBody(message: JsonObject, users: Map<unknown, JsonObject>, channels: Map<unknown, JsonObject>): string {
  const own = stringOf(message.text) ?? arrayOf(message.blocks).flatMap(textsIn).join(" ");
  // A link's preview is the site's words, where a shared message or a bot's card is the point of the message.
  const attached = objectsOf(message.attachments)
    .filter(({ is_share, from_url, original_url }) => !own || is_share || !(from_url || original_url))
    .map((attachment) => stringOf(attachment.text) ?? stringOf(attachment.fallback));
  return [own, ...attached]
    .filter(Boolean)
    .join("\n")
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      const id = target.slice(1);
      if (target[0] === "@") return `@${nameOf(users.get(id)) ?? (label || id)}`;
      if (target[0] === "#") return `#${label || (stringOf(channels.get(id)?.name) ?? id)}`;
      if (target[0] === "!") return label || `@${id}`;
      return !label || [target, target.replace(/^\w+:\/*/, "")].includes(label)
        ? label || target
        : `${label} (${target})`;
    })
    .replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity);
}

/** One day of one channel. The day's talk is a conversation, and so is each thread, across days. */
export const slack: Source = {
  name: "slack",
  recognises(file: SourceFile): boolean {
    const head = jsonHead(file);
    return /^\s*\[/.test(head) && /"ts"\s*:\s*"\d+\.\d+"/.test(head) && /"type"\s*:\s*"message"/.test(head);
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const users = await listOf(file, "users.json", "org_users.json");
    const channels = await listOf(file, "channels.json");
    const day = /^\d{4}-\d\d-\d\d/.exec(basename(file.path))?.[0];
    const channel = day ? basename(dirname(file.path)) : basename(file.path, file.extension);
    const members = arrayOf((await listOf(file, "dms.json")).get(channel)?.members);
    const title = members.map((id) => nameOf(users.get(id)) ?? stringOf(id)).join(", ") || `#${channel}`;
    const channelId = stringOf([...channels.values()].find((row) => row.name === channel)?.id) ?? channel;
    const conversations = new Map<string, ConversationRecord>();
    const skips = new Skips();
    let notices = 0;
    for await (const { json } of jsonItems(file, options, (path) => path === "")) {
      const message = objectOf(tryJson(json));
      const text = slackBody(message, users, channels);
      const ts = stringOf(message.ts);
      const isNotice = NOTICE.test(stringOf(message.subtype) ?? "");
      if (isNotice || !ts || !text.trim()) {
        if (isNotice || message.files) notices++;
        skips.add(isNotice ? "notice" : "no text");
        continue;
      }
      const key = `slack:${channelId}:${stringOf(message.thread_ts) ?? day ?? ""}`;
      const conversation = conversations.get(key) ?? { kind: "conversation", key, title, messages: [] };
      conversations.set(key, conversation);
      const speaker =
        nameOf(users.get(message.user) ?? objectOf(message.user_profile)) ??
        stringOf(message.username ?? objectOf(message.bot_profile).name ?? message.user ?? message.bot_id);
      conversation.messages.push({
        key: `slack:${ts}:${stringOf(message.user) ?? ""}`,
        speaker: speaker ?? "unknown",
        text,
        time: timeOf(Number(ts)),
      });
    }
    // A day on which people only joined is an ordinary part of an export.
    if (conversations.size === 0 && notices === 0) throw noMessages("a Slack export");
    yield* conversations.values();
    yield* skips.flush();
  },
};
