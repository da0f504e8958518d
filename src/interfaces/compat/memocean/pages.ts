import * as z from "zod";
import { dayOf } from "../../../base/text/time.ts";
import { countTokens } from "../../../base/text/tokens.ts";
import { withFrontMatter } from "../../../knowledge/vault/front-matter.ts";
import { creditedTo, explain, translate, unless } from "../translation.ts";
import { requireSafeName, titleSlug } from "./slugs.ts";

const REPORTS = "Chart/MemOcean/Reports";
const LARGEST_REPORT = 500 * 1024;
const MOST_DUPLICATES = 99;
const DAY_MS = 86_400_000;

export const skill_list = translate({
  description: "List the approved skills, or read one.",
  input: { name: z.string().optional() },
  async run({ name }, { call }) {
    if (name === undefined) {
      const skills = (await call("skills", {})).skills.map((skill) => skill.name).sort();
      return { count: skills.length, skills };
    }
    requireSafeName(name);
    const found = await call("skills", { name: name.replace(/^pearl:/, "") }).catch(unless("NOT_FOUND"));
    return { name, content: found?.skills[0]?.text ?? `[No skill is named: ${name}]` };
  },
});

export const report_store = translate({
  description: "File a report in the vault.",
  input: {
    title: z.string(),
    content: z.string().regex(/\S/, "is blank"),
    group: z.string().default("subagent-reports"),
    bot: z.string().optional(),
    ttl_days: z.int().min(0).max(36_500).optional(),
  },
  effect: "adds",
  async run({ title, content, group, bot, ttl_days }, session) {
    const size_bytes = Buffer.byteLength(content);
    if (size_bytes > LARGEST_REPORT) return { error: "A report is limited to 500 KiB.", code: "CONTENT_TOO_LARGE" };
    if (!/^[a-z0-9-]+$/.test(group)) return { error: "A group is made of a-z, 0-9 and -.", code: "INVALID_GROUP" };
    const { environment } = session.config;
    const { call, caller } = creditedTo(
      session,
      bot ?? environment.TELEGRAM_STATE_DIR?.split(/[/\\]/).findLast(Boolean) ?? environment.BOT_NAME,
    );
    const created = new Date().toISOString();
    const expires_at = ttl_days ? dayOf(Date.now() + ttl_days * DAY_MS, session.config.time_zone) : null;
    const sizes = { size_bytes, tokens_estimate: countTokens(content), expires_at };
    const about = { type: "subagent-report", created, bot: caller.agent, group, title };
    const text = withFrontMatter({ ...about, ...sizes, source: "memocean_report_store" }, content);
    const stem = `${created.slice(0, 16).replace("T", "-").replace(":", "")}-${titleSlug(title, 60)}`;
    for (let copy = 0; copy <= MOST_DUPLICATES; copy++) {
      const slug = copy === 0 ? stem : `${stem}-dup${copy}`;
      const write = { page: `${REPORTS}/${group}/${slug}`, text, mode: "create", global: !caller.projects } as const;
      const page = await call("write_page", write).catch(unless("CONFLICT"));
      if (page) return { path: page.source, relative_path: `Ocean/${page.name}.md`, slug, ...sizes };
    }
    return { error: "Too many reports share this title and minute.", code: "SLUG_COLLISION" };
  },
  failure: (error) => ({ error: explain(error), code: error.code }),
});
