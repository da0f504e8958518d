import type { Migration } from "./migration.ts";

/** So that a project's latest conversations are found without reading other projects' messages, or its own documents. */
export const messages: Migration = () => [
  "create index messages_by_project on memories (kind, project, time, num, conversation) where kind = 'message'",
];
