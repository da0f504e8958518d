import { type Context, Hono } from "hono";
import * as z from "zod";
import { objectOf } from "../../outside/sources/json.ts";
import type { Session } from "../client/tool.ts";
import { diary_write } from "../compat/mempalace/diary.ts";
import { add_drawer, delete_drawer, list_drawers, update_drawer } from "../compat/mempalace/drawers.ts";
import { kg_stats } from "../compat/mempalace/graph.ts";
import { memories_filed_away, status } from "../compat/mempalace/overview.ts";
import { graph_stats } from "../compat/mempalace/rooms.ts";
import { search } from "../compat/mempalace/search.ts";
import { argumentsFor, type Translation } from "../compat/translation.ts";
import { jsonBody } from "./operations.ts";

type Served = { Variables: { session: Session } };
type Request = Context<Served>;

/** Runs a tool. The daemon's clients also send fields that mean nothing here, which are ignored. */
function run<Shape extends z.ZodRawShape, Result>(
  tool: Translation<Shape, Result>,
  { var: { session } }: Request,
  given: object = {},
): Promise<Result> {
  const known = Object.entries(given).filter(([field]) => Object.hasOwn(tool.input, field));
  return tool.run(argumentsFor(tool.input, Object.fromEntries(known)), session);
}

async function bodyOf({ req }: Request): Promise<Record<string, unknown>> {
  return objectOf(await jsonBody(req));
}

const NO_FINDINGS = { warnings: [], errors: [] };

/** What palace-daemon's clients call, beside `/mcp` and `/health`. */
export const palaceRoutes: Hono<Served> = new Hono<Served>()
  .get("/search", async (c) => c.json(await run(search, c, { limit: 15, ...c.req.query(), query: c.req.query("q") })))
  .get("/context", async (c) => c.json(await run(search, c, { ...c.req.query(), query: c.req.query("topic") })))
  .get("/search/fast", async (c) => {
    const { results = [] } = await run(search, c, { ...c.req.query(), query: c.req.query("q"), mode: "keyword" });
    return c.json(
      results.map(({ drawer_id: id, wing, room, similarity: rank, text: snippet, source_file, tags }) => ({
        id,
        wing,
        room,
        rank,
        snippet,
        source_file,
        tags,
      })),
    );
  })
  .post("/search/keyword", async (c) =>
    c.json(await run(search, c, { limit: 20, ...(await bodyOf(c)), mode: "keyword" })),
  )
  .on("POST", ["/search/hybrid", "/search/age-fused"], async (c) =>
    c.json(await run(search, c, { limit: 10, ...(await bodyOf(c)) })),
  )
  .get("/list", async (c) => c.json(await run(list_drawers, c, c.req.query())))
  .post("/memory", async (c) => {
    const drawer = await run(add_drawer, c, { wing: "unknown", room: "discoveries", ...(await bodyOf(c)) });
    return c.json({ ...drawer, ...NO_FINDINGS, toast: "Saved." });
  })
  .patch("/memory/:id", async (c) =>
    c.json(await run(update_drawer, c, { ...(await bodyOf(c)), drawer_id: c.req.param("id") })),
  )
  .delete("/memory/:id", async (c) => c.json(await run(delete_drawer, c, { drawer_id: c.req.param("id") })))
  .post("/silent-save", async (c) => {
    const { message_count: count = 0, themes = [], ...body } = await bodyOf(c);
    const { entry_id } = await run(diary_write, c, { ...body, agent_name: c.var.session.caller.agent });
    return c.json({ count, themes, queued: false, entry_id, ...NO_FINDINGS, systemMessage: "Saved to memory." });
  })
  .post("/mine", async (c) => {
    const { dir, wing } = await bodyOf(c);
    const asked = argumentsFor({ dir: z.string(), wing: z.string().default("general") }, { dir, wing });
    const report = await c.var.session.call("ingest", { paths: [asked.dir], project: asked.wing });
    const stderr = report.errors.map(({ path, message }) => `${path}: ${message}`).join("\n");
    return c.json({
      returncode: stderr ? 1 : 0,
      stdout: `${report.added} added, ${report.unchanged} unchanged.`,
      stderr,
    });
  })
  .post("/flush", async (c) => c.json(await run(memories_filed_away, c)))
  .get("/stats", async (c) =>
    c.json({ kg: await run(kg_stats, c), graph: await run(graph_stats, c), status: await run(status, c) }),
  );
