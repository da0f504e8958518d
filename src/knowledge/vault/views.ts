import type { BrowseView } from "../../memory/memories/view.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { type PageType, pageName } from "./page.ts";
import { listPages } from "./page-sql.ts";

function pages(types?: PageType[]): BrowseView {
  return async ({ db, caller }, { filter, limit, offset }) =>
    (await listPages(db, caller, { types, copy: filter, limit, offset })).map((page) => {
      const { id, title, type, vault, path, project, tags } = page;
      return {
        name: pageName(page),
        time: isoTime(page.time),
        details: { id, title, type, vault, path, project, tags },
      };
    });
}

function skills(type: "skill" | "proposal"): BrowseView {
  return async (context, { limit, offset }) => {
    const { listSkills } = await import("./skills.ts");
    return (await listSkills(context, type))
      .slice(offset, offset + limit)
      .map(({ name, description, version, pages: [page] }) => ({
        name: pageName(page),
        text: description,
        details: { id: page.id, skill: name, version, agent: page.agent },
      }));
  };
}

export const vaultViews = {
  pages: pages(),
  tides: pages(["tide"]),
  skills: skills("skill"),
  proposals: skills("proposal"),
} satisfies Record<string, BrowseView>;
