import { zipSync } from "fflate";

export function zipOf(files) {
  const bytes = (content) =>
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === "string" ? content : JSON.stringify(content));
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, bytes(content)])));
}

/** Each node is `[id, parent, role, content]`, a minute apart, and the last is current. */
export function chatgpt(id, nodes) {
  const mapping = { root: { id: "root", parent: null, message: null } };
  nodes.forEach(([node, parent, role, content], index) => {
    const body = typeof content === "string" ? { content_type: "text", parts: [content] } : content;
    mapping[node] = {
      id: node,
      parent,
      message: { id: node, author: { role }, create_time: 1_700_000_000.5 + index * 60, content: body },
    };
  });
  return { title: `資料庫 ${id}`, create_time: 1_700_000_000, mapping, current_node: nodes.at(-1)?.[0], id };
}

const at = (minute) => `2026-01-05T03:0${minute}:00.000000Z`;
export const claudeExport = [
  {
    uuid: "c1",
    name: "報價",
    chat_messages: [
      {
        uuid: "m1",
        parent_message_uuid: "00000000-0000-4000-8000-000000000000",
        sender: "human",
        created_at: at(1),
        text: "請看報價",
        content: [],
        attachments: [{ file_name: "報價.txt", extracted_content: "總價三萬" }],
      },
      { uuid: "m2", parent_message_uuid: "m1", sender: "assistant", created_at: at(2), text: "A first try" },
      {
        uuid: "m3",
        parent_message_uuid: "m1",
        sender: "assistant",
        created_at: at(3),
        text: "hmm The total is 30,000.",
        content: [
          { type: "thinking", thinking: "hmm" },
          { type: "text", text: "The total is 30,000." },
        ],
      },
    ],
  },
  { uuid: "c2", name: "", chat_messages: [{ uuid: "m4", sender: "human", created_at: at(4), text: "no blocks here" }] },
];

const ts = "1767582245.000200";
export const slackFiles = {
  "users.json": [
    { id: "U1", name: "mei", profile: { real_name: "陳小美" } },
    { id: "U2", real_name: "Ben Wu" },
  ],
  "channels.json": [{ id: "C1", name: "研發" }],
  "研發/2026-01-05.json": [
    { type: "message", subtype: "channel_join", user: "U2", text: "<@U2> has joined", ts: "1767582000.000100" },
    {
      type: "message",
      user: "U1",
      text: "<@U2> 請看 <#C1> 的 <https://example.com/a|文件> &lt;ok&gt; &amp;",
      ts,
      thread_ts: ts,
    },
    { type: "message", subtype: "bot_message", username: "deploy", text: "Build passed", ts: "1767582300.000100" },
  ],
  "研發/2026-01-06.json": [{ type: "message", user: "U2", text: "Looks good", ts: "1767668645.000200", thread_ts: ts }],
};

export const telegramChat = {
  name: "週末",
  type: "private_group",
  id: 1,
  messages: [
    { id: 6, type: "service", date_unixtime: "1767582000", action: "create_group", text: "" },
    {
      id: 7,
      type: "message",
      date: "2026-01-05T11:04:05",
      date_unixtime: "1767582245",
      from: "小美",
      text: ["見 ", { type: "text_link", text: "文件", href: "https://example.com" }],
    },
    { id: 8, type: "message", date_unixtime: "1767582300", from: "Ben", forwarded_from: "News", text: "Rain today" },
  ],
};
