import { field } from "../../../src/store/records/field.ts";
import { defineRecord } from "../../../src/store/records/kind.ts";
import { visibleTo } from "../../../src/store/records/visibility.ts";

export const BOOKMARKS = `create table bookmarks (id text primary key, state text, agent text, project text,
  private integer, label text, stars double precision, memory text)`;

/** A kind that the product knows nothing of. */
export const bookmark = defineRecord({
  name: "bookmark",
  table: "bookmarks",
  fields: {
    id: field.key,
    state: field.state,
    agent: field.key,
    project: field.project.changing(),
    private: field.flag,
    label: field.text.changing(),
    stars: field.share.changing(),
    memory: field.key.optional().source(),
  },
  seenBy: visibleTo,
});
