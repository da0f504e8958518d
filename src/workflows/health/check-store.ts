import * as z from "zod";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { counted, say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { indexGap } from "../../memory/memories/reindex.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import { projectToWrite } from "../../memory/projects/names.ts";
import { findPassages } from "../../recall/search/search.ts";
import type { Database } from "../../store/db/database.ts";
import { catalogueOf, useCatalogue } from "../../store/records/kind.ts";
import { Check } from "../../store/runtime/check.ts";
import type { Context } from "../../store/runtime/context.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { privacyCheck } from "../mining/privacy.ts";
import { scheduleProblems } from "../sleep/schedule.ts";
import { syncChecks } from "../sync/folder-states.ts";

/** A check passes by returning what it found, and fails by throwing an error that names the fix. */
async function check(name: string, test: () => Promise<string>): Promise<Check> {
  try {
    return { name, ok: true, detail: await test() };
  } catch (error) {
    const { message, next, code } = asHaimaError(error);
    return {
      name,
      ok: false,
      detail: message,
      fix: code === "INTERNAL" ? say("Restore the newest backup, or report this.") : next,
    };
  }
}

async function integrity({ db }: Context): Promise<string> {
  const findings = await db.checkIntegrity();
  if (findings.length === 0) return say`${db.location} is sound.`;
  throw new HaimaError(
    "STORE_UNAVAILABLE",
    findings.slice(0, 3).join("; "),
    "Restore the newest backup, or `haima export` what is left and import it into a new store.",
  );
}

async function keywordIndex({ db }: Context): Promise<string> {
  const gap = await indexGap(db);
  if (gap === 0) return say("It covers every memory.");
  throw new HaimaError(
    "STORE_UNAVAILABLE",
    say`It is off by ${counted(gap, "passage")}.`,
    "Run `haima doctor --fix` or `haima reindex`.",
  );
}

/** In a transaction that is rolled back, so that it leaves nothing to find or to undo. */
async function roundTrip(context: Context): Promise<string> {
  const query = randomId("probe");
  const { text } = await cleanText(`海馬 ${query}`);
  const project = await projectToWrite(context, context.caller.projects?.[0]);
  const services: Context["services"] = new Map();
  const passed = new Error("roll back");
  try {
    await context.db.write(async (tx) => {
      const trial = { ...context, services, db: tx as Database };
      useCatalogue(trial, () => catalogueOf(context));
      const [written] = await writeMemories(trial, [{ kind: "note", text, project }]);
      const { hits } = await findPassages(trial, { query, mode: "keyword", limit: 1, filter: {} });
      if (hits[0]?.passage.memory.id === written?.id) throw passed;
      throw new HaimaError("STORE_UNAVAILABLE", "A memory was written but not found.", "Run `haima reindex`.");
    });
  } catch (error) {
    if (error !== passed) throw error;
  } finally {
    for (const service of services.values()) await service.close();
  }
  return say("A memory was written and found.");
}

async function models({ config }: Context): Promise<Check[]> {
  const providers = (await import("../../outside/providers/index.ts")).createProviders(config, config.home);
  const [{ probeLlm }, { hostLlm }] = await Promise.all([
    import("../../outside/providers/llm.ts"),
    import("../../outside/providers/host-llm.ts"),
  ]);
  const { embedder, reranker, llm = hostLlm(config) } = providers;
  const answers = (name: string, model: string | undefined, ask: () => Promise<unknown> | undefined): Promise<Check> =>
    check(name, async () => ((await ask()) ? say`${model} answers.` : say("None is configured, and none is needed.")));
  const checks = [
    await answers("embeddings", embedder?.model, () => embedder?.query("hello")),
    await answers("rerank", reranker?.model, () => reranker?.score("hello", ["hello", "goodbye"])),
    await answers("llm", llm?.model, () => llm && probeLlm(llm, config.llm.reply_tokens)),
  ];
  await providers.close();
  return checks;
}

export const checkStore = defineOperation({
  summary: "Test the store, its index and its models; `doctor` calls this",
  internal: true,
  access: "write",
  input: z.strictObject({}),
  output: z.object({ checks: z.array(Check) }),
  async run(_input, context) {
    // Reading the whole file and paying for a model's reply are for the owner to decide.
    const isOwner = context.caller.access === "owner";
    const checks = [
      ...(isOwner ? [await check("integrity", () => integrity(context))] : []),
      await check("keyword index", () => keywordIndex(context)),
      ...scheduleProblems(context.config).map((detail) => ({
        name: "sleep",
        ok: false,
        detail,
        fix: say("Set it with `haima config`."),
      })),
      await check("round trip", () => roundTrip(context)),
      ...(await syncChecks(context)),
      ...(isOwner ? await privacyCheck(context) : []),
      ...(isOwner ? await models(context) : []),
    ];
    return { checks };
  },
  render: ({ checks }) =>
    checks.map(({ name, ok, detail, fix }) => `${name}: ${detail}${ok ? "" : ` ${fix}`}`).join("\n"),
});
